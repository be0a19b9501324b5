/*
 * Runs the programs of the .mp files here, and of the manual's ```mp blocks. A program starts at a
 * line "#: ARGUMENTS", or at the block's fence, with what follows its name on pdu's command line.
 * Its comments say what must happen:
 *
 *   #> a line of the output     #! a part of the messages     #= the exit status, unless it is 0
 */
#include <glob.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/words.h"
#include "pdu/lang/vm/builtin.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

struct example {
    char *name;
    const char *arguments;
    struct buffer program, output, messages;
    int status;
};

typedef ARRAY(struct example) example_list;

static void add_line(struct example *example, const char *line)
{
    buffer_printf(&example->program, "%s\n", line);
    if (text_starts_with(line, "#>"))
        buffer_printf(&example->output, "%s\n", line + 2 + (line[2] == ' '));
    else if (text_starts_with(line, "#! "))
        buffer_printf(&example->messages, "%s\n", line + 3);
    else if (text_starts_with(line, "#= "))
        example->status = (int)strtol(line + 3, NULL, 10);
}

/* The examples borrow from `text`. */
static void collect(const char *path, char *text, example_list *out)
{
    bool within = false;
    size_t number = 0;

    for (const char *line; (line = lines_next(&text)) != NULL;) {
        bool fence = text_starts_with(line, "```");

        number++;
        if (text_starts_with(line, "#: ") || text_starts_with(line, "```mp ")) {
            ARRAY_PUSH(*out, { .name = memory_format("%s:%zu", path, number),
                               .arguments = strchr(line, ' ') });
            within = true;
        } else if (within && !fence) {
            add_line(&out->items[out->count - 1], line);
        } else {
            within = false;
        }
    }
}

static void does_what_its_comments_say(void **state)
{
    struct example *example = *state;

    REQUIRE(example->output.size || example->messages.size, "%s expects nothing", example->name);
    shell_run(0,
              "rm -rf -- * && ln -s \"$ROOT/examples\" . && cp \"$ROOT\"/tests/pdu/lang/*.vcd .");
    shell_write_text("t.mp", buffer_text(&example->program));

    struct shell_result result = shell_run(example->status,
                                           "LC_ALL=C.UTF-8 TZ=CET-1CEST,M3.5.0,M10.5.0/3 "
                                           "timeout -s KILL 100 pdu run t.mp %s </dev/null",
                                           example->arguments);
    char *rest = buffer_text(&example->messages);

    REQUIRE(strcmp(result.out, buffer_text(&example->output)) == 0, "%s prints:\n%s", example->name,
            result.out);
    for (const char *part; (part = lines_next(&rest)) != NULL;)
        assert_contains(result.err, part);
}

TEST(the_reference_names_every_built_in)
{
    for (size_t i = 0; i < builtin_count(); i++)
        if (builtin_at(i)->synopsis && !(builtin_at(i)->traits & TRAIT_BUILDS))
            shell_run(0, "grep -q '`\\([a-z]* \\)*%s[ (`]' \"$ROOT\"/docs/language.md",
                      builtin_at(i)->name);
}

int main(void)
{
    ARRAY(struct CMUnitTest) tests = { 0 };
    example_list examples = { 0 };
    word_list texts = { 0 };
    glob_t found;

    if (glob("{tests/pdu/lang/*.mp,docs/*.md}", GLOB_BRACE, NULL, &found) != 0)
        return 1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ARRAY_PUSH(texts, lines_read_file(found.gl_pathv[i], &(struct error){ 0 }));
        collect(found.gl_pathv[i], texts.items[i], &examples);
    }
    ARRAY_PUSH(tests, cmocka_unit_test(the_reference_names_every_built_in));
    for (size_t i = 0; i < examples.count; i++)
        ARRAY_PUSH(tests, { .name = examples.items[i].name,
                            .test_func = does_what_its_comments_say,
                            .initial_state = &examples.items[i] });

    int failures = _cmocka_run_group_tests("programs", tests.items, tests.count, shell_set_up,
                                           shell_tear_down);

    for (size_t i = 0; i < examples.count; i++) {
        free(examples.items[i].name);
        buffer_free(&examples.items[i].program);
        buffer_free(&examples.items[i].output);
        buffer_free(&examples.items[i].messages);
    }
    free(examples.items);
    free(tests.items);
    words_free(&texts);
    globfree(&found);
    return failures;
}
