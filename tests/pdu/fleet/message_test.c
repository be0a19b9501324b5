/* Messages, written and read back. */
#include "pdu/fleet/message.h"

#include "tests/support/test.h"

/* As a viewer gets a display of that one column. */
static struct message send_column(const char *words, struct column column, bool durations)
{
    struct message_header header = { .node = (char[]){ "n" },
                                     .source = (char[]){ "s" },
                                     .tick = { 1, 1 } };
    struct plan plan = { .columns = { .items = &column, .count = 1 },
                         .interval = { 1, 1 },
                         .durations = durations };
    struct message_writer *writer = message_begin(&header, 1000);
    struct message message;
    struct error err;

    column.name = (char[]){ "c" };
    REQUIRE(display_parse(words, &plan.display, &err), "%s", err.text);
    assert_true(message_add_display(writer, &plan, NULL, false));

    char *text = message_end(writer, false);
    char *sent = message_stamp(text, &(struct stamp){ .spool = "s" });

    REQUIRE(message_read(&(struct buffer){ .bytes = (uint8_t *)sent, .size = strlen(sent) },
                         &message, &err),
            "%s", err.text);
    display_free(&plan.display);
    free(text);
    free(sent);
    return message;
}

TEST(a_word_keeps_its_sign_and_a_timer_its_kind)
{
    for (int is = 0; is <= 1; is++) {
        struct message word = send_column(
            "wordmap c", (struct column){ .width = 64, .word = true, .is_signed = is }, false);
        struct message timer = send_column("spectrum c", (struct column){ .width = 1 }, is);
        const struct column *column = word.items.items[0].plan->columns.items;

        assert_true(column->word && column->width == 64 && column->is_signed == is);
        assert_int_equal(timer.items.items[0].plan->durations, is);
        message_free(&word);
        message_free(&timer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_keeps_its_sign_and_a_timer_its_kind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
