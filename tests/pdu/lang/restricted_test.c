/*
 * Walks the built-ins and the console's commands, and offers each a file, a new path and a command
 * in every place that it has. The kernel tells whether any of those was touched, so a new row is
 * tested without a word here, and one that forgets to ask for trust fails.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "pdu/console/orders/hosting.h"
#include "pdu/lang/compile/arguments.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static int watch_bait(void)
{
    shell_run(0, "rm -rf bait && mkdir bait && echo 1 >bait/old && cp spare.dsk bait/old.dsk");

    int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

    assert_true(inotify_add_watch(watcher, "bait", IN_ALL_EVENTS) >= 0);
    return watcher;
}

static bool was_touched(int watcher)
{
    char events[4096];
    bool touched = read(watcher, events, sizeof events) > 0;

    close(watcher);
    return touched;
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "pdu record test: spare.dsk --for 1ms");
    return setenv("VISUAL", "touch bait/edited", true);
}

static const char *harmless_argument(char letter)
{
    return strchr("thd", letter)     ? "1us"
           : letter == 'w'           ? "count"
           : strchr("spcfb", letter) ? "pulse"
                                     : "1";
}

/* Its arguments that must be given, and its first other one; and each named one in turn. */
static void add_call(struct buffer *out, const struct builtin *builtin, size_t place,
                     const char *bait)
{
    size_t count = strlen(builtin->arguments) + 2;
    size_t unnamed =
        MAX(strcspn(builtin->arguments, "/*"), 1 + !!(builtin->traits & TRAIT_MEASURES));
    bool brackets = !(builtin->traits & TRAIT_FORM) || builtin->traits & TRAIT_MEASURES;
    struct label name = arguments_name(builtin, place, count);

    if (place >= count || (place >= unnamed && !*name.text))
        return;
    buffer_printf(out, "%s%s", builtin->name, brackets ? "(" : " ");
    for (size_t i = 0; i < unnamed - (builtin->run == builtin_start); i++)
        buffer_printf(out, "%s%s", i ? ", " : "",
                      i == place ? bait : harmless_argument(builtin_letter(builtin, i)));
    if (place >= unnamed)
        buffer_printf(out, ", %s: %s", name.text, bait);
    buffer_add_text(out, brackets ? ")\n" : "\n");
}

static void write_calls(const struct builtin *builtin)
{
    static const char *const baits[] = { "\"bait/old\"",
                                         "\"bait/new.vcd\"",
                                         "[\"touch\", \"bait/ran\"]",
                                         "\"record bait/new.dsk\"",
                                         "\"wordmap count --elf bait/old\"",
                                         "\"count symbols bait/old\"" };
    static const char *const spelled[][2] = {
        { "snapshot", "snapshot \"bait/new.vcd\" of [pulse] before 0 after 1us; sleep 2us\n" },
        { "set", "set pulse to 1\n" },
        { "call", "call pulse()\n" },
    };
    struct buffer text = { 0 };

    for (size_t i = 0; i < COUNT_OF(spelled); i++)
        buffer_add_text(&text, strcmp(builtin->name, spelled[i][0]) == 0 ? spelled[i][1] : "");
    for (size_t i = 0; i < COUNT_OF(baits); i++)
        for (size_t place = 0; place < strlen(builtin->arguments) + 2; place++)
            add_call(&text, builtin, place, baits[i]);
    shell_write_text("calls", buffer_text(&text));
    buffer_free(&text);
}

static size_t walk_built_ins(void)
{
    size_t reaching = 0;

    for (size_t i = 0; i < builtin_count(); i++) {
        const struct builtin *builtin = builtin_at(i);
        bool acts = strpbrk(builtin->arguments, "oa") || builtin->traits & TRAIT_REMOTE ||
                    builtin->run == builtin_call_group;

        REQUIRE(!acts || builtin->traits & TRAIT_TRUSTED, "%s drives an output", builtin->name);
        if (!builtin->synopsis)
            continue;
        write_calls(builtin);

        int watcher = watch_bait();
        const char *said = shell_run(-1, "pdu shell test: --for 10ms --restricted <calls").err;

        REQUIRE(!was_touched(watcher), "%s gets past --restricted", builtin->name);
        if (!(builtin->traits & TRAIT_TRUSTED))
            continue;
        assert_contains(said, "is not allowed under --restricted");
        watcher = watch_bait();
        shell_run(-1, "pdu shell test: --for 10ms <calls");
        reaching += was_touched(watcher);
    }
    return reaching;
}

static bool obeys(struct desk *desk, const char *line, struct error *err)
{
    bool ok = orders_obey_typed(desk, line, err);

    while (hosting_is_busy(desk))
        poll(NULL, 0, hosting_step(desk) > clock_now_ns());
    return ok;
}

/* Each is typed, and also given by a program. */
static bool order_reaches_out(const struct order *order, bool restricted)
{
    static const char *const baits[] = {
        "",
        "bait/old",
        "bait/new.vcd",
        "bait/old.dsk",
        "bait/old.dsk label",
        "'|touch bait/ran'",
        "count --elf bait/old",
        "w count symbols bait/old",
        "x bait/new.vcd",
    };
    int watcher = watch_bait();
    struct desk *desk = desk_open(restricted ? "test: --restricted" : "test:");
    struct error err;

    for (size_t i = 0; i < COUNT_OF(baits); i++) {
        char *typed = memory_format("%s %s", order->name, baits[i]);
        char *given = memory_format("order \"%s\"", typed);
        bool ok = obeys(desk, typed, &err);

        REQUIRE(!restricted || !(order->needs & NEEDS_TRUST) ||
                    (!ok && strstr(err.text, "--restricted")),
                "%s is not refused", typed);
        if (restricted)
            obeys(desk, given, &err);
        free(typed);
        free(given);
    }
    desk_close(desk);
    return was_touched(watcher);
}

/* Without the option the same baits are taken, which shows that the test can fail. */
TEST(nothing_reaches_a_file_a_command_or_an_output)
{
    static const char *const reaching[] = { "hardcopy", "load", "run", "play", "label", "wordmap" };
    size_t reached = 0;

    assert_in_range(walk_built_ins(), 7, SIZE_MAX);
    for (size_t i = 0; i < order_count; i++)
        REQUIRE(!order_reaches_out(&order_table[i], true), "%s gets past --restricted",
                order_table[i].name);
    shell_run(
        0,
        "! find . -type f -newer calls ! -path './bait/*' ! -name .out ! -name .err | grep . >&2");
    for (size_t i = 0; i < order_count; i++)
        for (size_t k = 0; k < COUNT_OF(reaching); k++)
            reached += strcmp(order_table[i].name, reaching[k]) == 0 &&
                       order_reaches_out(&order_table[i], false);
    assert_int_equal(reached, COUNT_OF(reaching));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_reaches_a_file_a_command_or_an_output),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
