/* Text from outside: its characters, lines and words. */
#include "base/lines.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

#define assert_decodes(bytes, text) check_decoding(bytes, sizeof(bytes) - 1, text)

static struct error err;

static void check_decoding(const char *bytes, size_t size, const char *expected)
{
    char *text = lines_decode((const uint8_t *)bytes, size);

    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
}

TEST(every_character_survives_utf8)
{
    struct buffer out = { 0 };

    for (uint32_t character = 1; character <= 0x10ffff; character += 1 + character / 0x2000) {
        if (character >= 0xd800 && character <= 0xdfff)
            continue;
        out.size = 0;
        text_add(&out, character);

        const char *at = buffer_text(&out);

        assert_int_equal(text_next(&at), character);
        assert_int_equal(*at, 0);
    }
    buffer_free(&out);
}

TEST(bytes_that_are_not_utf8_are_latin1)
{
    static const char *const cases[] = { "\xb5s",    "\xc0\x80",         "\xed\xa0\x80",
                                         "\xe2\x82", "\xf4\x90\x80\x80", "\xf8\x90\x80\x80" };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = cases[i];

        assert_int_equal(text_next(&at), (uint8_t)*cases[i]);
        assert_ptr_equal(at, cases[i] + 1);
    }
}

TEST(control_characters_are_shown_as_escapes)
{
    struct buffer hostile = { 0 };
    struct buffer out = { 0 };

    buffer_add_text(&hostile, "a\033[2J\n\x9b\"\\");
    text_add(&hostile, 0x202e);
    text_add_safe(&out, buffer_text(&hostile), false);
    assert_string_equal(buffer_text(&out), "a\\x1b[2J\\x0a\\x9b\"\\\\u202e");
    out.size = 0;
    text_add_quoted(&out, buffer_text(&hostile));
    assert_string_equal(buffer_text(&out), "\"a\\u001b[2J\\u000a\\u009b\\\"\\\\\\u202e\"");
    buffer_free(&hostile);
    buffer_free(&out);
}

TEST(patterns_match_whole_names_and_brackets_are_plain)
{
    assert_true(text_matches("top.*[?]", "top.cpu.a[3]"));
    assert_true(text_matches("?s", "\u00b5s"));
    assert_true(text_matches("*ab*ab", "aababab"));
    assert_true(text_matches("**", ""));
    assert_false(text_matches("D?", "D10"));
    assert_false(text_matches("D?", "D"));
    assert_false(text_matches("a[01]", "a0"));
    assert_true(text_is_one_of("csv", "text|csv|json"));
    assert_false(text_is_one_of("cs", "text|csv|json"));
}

TEST(only_a_near_word_is_suggested)
{
    struct suggestion near = { .typed = "Spcetrum" };

    assert_int_equal(text_distance("Spcetrum", "spectrum"), 1);
    assert_int_equal(text_distance("kitten", "sitting"), 3);
    suggestion_consider(&near, "wordmap");
    assert_null(near.best);
    suggestion_consider(&near, "spectra");
    suggestion_consider(&near, "spectrum");
    assert_string_equal(near.best, "spectrum");
}

TEST(typed_files_become_plain_utf8)
{
    assert_decodes("\xef\xbb\xbfx\r\ny\rz\n", "x\ny\nz\n");
    assert_decodes("1\xa0\xb5s", "1 \u00b5s");
    assert_decodes("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde", "x\n\U0001f600");
    assert_decodes("\xfe\xff\0x\0\xb5", "x\u00b5");
    assert_decodes("l\0e\0t\0 \0x\0 \0=\0 \0\xb5\0", "let x = \u00b5");
    assert_decodes("\0l\0e\0t\0 \0x\0 \0=\0 \0\xb5", "let x = \u00b5");
    assert_decodes("\x80 \x96 \x9c\r\n\x1a", "\u20ac \u2013 \u0153\n");
    assert_decodes("1\u202fms\u200b\u3000x", "1 ms x");
    assert_decodes("1\x81\x30", "1\ufffd0");
    assert_decodes("", "");
    assert_null(lines_decode((const uint8_t *)"a\0b", 3));
}

TEST(lines_and_their_comments_are_found)
{
    char text[] = "one\n\nlast";
    char *rest = text;

    assert_string_equal(lines_next(&rest), "one");
    assert_string_equal(lines_next(&rest), "");
    assert_string_equal(lines_next(&rest), "last");
    assert_null(lines_next(&rest));
    assert_int_equal(lines_comment_at("a#2 # b", '#'), 4);
    assert_int_equal(lines_comment_at("\"a \\\" #\" #", '#'), 9);
    assert_int_equal(lines_comment_at("w == 8'hff # it's", '#'), 11);
    assert_int_equal(lines_comment_at("'w == 8' #", '#'), 9);
    assert_int_equal(lines_comment_at("' #'", '#'), 4);
}

TEST(a_file_that_cannot_be_typed_text_is_refused)
{
    assert_null(lines_read_file("no/such/file", &err));
    assert_contains(err.text, "no/such/file: cannot read it");
    assert_null(lines_read_file("/dev/zero", &err));
    assert_contains(err.text, "over the limit of 16 MiB");
}

TEST(quoted_words_split_back_the_same)
{
    static const char letters[] = { 'a', ' ', '\t', '\'', '"', '\\', '#', '$' };
    struct chance chance = { 1 };

    for (int round = 0; round < 2000; round++) {
        char words[3][6] = { "" };
        struct buffer line = { 0 };
        word_list split = { 0 };

        for (size_t i = 0; i < COUNT_OF(words); i++) {
            for (size_t at = chance_below(&chance, sizeof *words); at-- > 0;)
                words[i][at] = CHANCE_PICK(&chance, letters);
            words_quote(&line, words[i]);
        }
        assert_true(words_split(buffer_text(&line), &split, &err));
        assert_int_equal(split.count, COUNT_OF(words));
        for (size_t i = 0; i < COUNT_OF(words); i++)
            assert_string_equal(split.items[i], words[i]);
        words_free(&split);
        buffer_free(&line);
    }
}

TEST(options_and_arguments_may_be_mixed)
{
    word_list words = { 0 };

    assert_true(words_split("--bin=1us - --to b --on -- --x", &words, &err));

    struct word_reader reader = { .words = words.items, .count = words.count };

    assert_true(words_next(&reader));
    assert_string_equal(words_value(&reader, "TIME", &err), "1us");
    assert_null(words_value(&reader, NULL, &err));
    assert_true(words_next(&reader) && !*reader.option && words_next(&reader));
    assert_string_equal(words_value(&reader, "SIGNAL", &err), "b");
    assert_true(words_next(&reader));
    assert_null(words_value(&reader, "SIGNAL", &err));
    assert_string_equal(err.text, "--on needs a value: --on SIGNAL");
    assert_true(words_next(&reader) && !*reader.option);
    assert_string_equal(reader.word, "--x");
    assert_false(words_next(&reader));
    assert_false(words_split("'open", &words, &err));
    assert_contains(err.text, "close it with '");
    words_free(&words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_character_survives_utf8),
        cmocka_unit_test(bytes_that_are_not_utf8_are_latin1),
        cmocka_unit_test(control_characters_are_shown_as_escapes),
        cmocka_unit_test(patterns_match_whole_names_and_brackets_are_plain),
        cmocka_unit_test(only_a_near_word_is_suggested),
        cmocka_unit_test(typed_files_become_plain_utf8),
        cmocka_unit_test(lines_and_their_comments_are_found),
        cmocka_unit_test(a_file_that_cannot_be_typed_text_is_refused),
        cmocka_unit_test(quoted_words_split_back_the_same),
        cmocka_unit_test(options_and_arguments_may_be_mixed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
