/*
 * Each kind of measurement, through each consumer, on each origin. The same short names must give
 * the same results, which are known from the way that the capture is made.
 */
#include "base/text.h"
#include "pdu/console/orders/diskette_orders.h"
#include "tests/support/desk.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

enum { REQUESTS = 60 };

/* Request i comes at 10 i + 1 ms and lasts 3 ms; its answer comes 1 or 2 ms after it.
 * Meanwhile tx says "Hello", at 100 baud. */
static void write_capture(void)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, "$timescale 1ms $end $scope module top $end $var wire 1 r req $end\n"
                          "$var wire 1 t tx $end\n"
                          "$var wire 1 a ack $end $var wire 2 o op [1:0] $end $upscope $end\n"
                          "$enddefinitions $end\n#0 0r 0a\n");
    for (unsigned i = 0; i < REQUESTS; i++)
        buffer_printf(&vcd, "#%u %ut b%s o\n#%u 1r\n#%u 1a\n#%u 0r 0a\n", 10 * i,
                      i < 5 || i >= 55
                          ? 1U
                          : (0x200U | 2U * (unsigned)"Hello"[(i - 5) / 10]) >> (i - 5) % 10 & 1,
                      i % 3 ? "01" : "10", 10 * i + 1, 10 * i + 2 + i % 2, 10 * i + 4);
    buffer_printf(&vcd, "#%u\n", 10 * REQUESTS);
    shell_write("a.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);
}

static const struct source_row {
    const char *source, *node;
    const char *time; /* that takes in all of it */
} origins[] = {
    { "a.vcd", "", "600ms" },
    { "a.dsk", "", "600ms" },
    { "$URL,since=10min", "n/", "10min" },
};

static const struct question {
    const char *signal, *options;
    const char *awk;      /* makes the answer of the CSV records; f() is a field by name */
    const char *function; /* the arguments and the printing, in a program; or NULL */
    const char *answer;
    const char *picture; /* some of its frame */
} questions[DISPLAY_KINDS] = {
    [DISPLAY_ACTIVITY] = { "REQ", "", "{ n += f(\"pulses\") } END { print n }", ")\nprint r.pulses",
                           "60", "REQ" },
    [DISPLAY_HISTORY] = { "req", "", "{ n += f(\"pulses\") } END { print n }", NULL, "60", "req" },
    [DISPLAY_STATE] = { "op", "--trigger ack", "{ print $NF }", NULL, "0x2", "0x2" },
    [DISPLAY_SPECTRUM] = { "req", "--to ack", "{ print f(\"count\"), f(\"max\") * 1000 }",
                           ", to: ack)\nprint r.count, r.max / 1ms", "60 2", "req" },
    [DISPLAY_WORDMAP] = { "op", "--on req", "{ n = n s f(\"count\"); s = \" \" } END { print n }",
                          ", on: req)\nprint r[0].count, r[1].count", "40 20", "op" },
    [DISPLAY_DECODE] = { "tty", "", "{ n = n f(\"data\") } END { print n }", NULL, "48656c6c6f",
                         "\"Hello\"" },
};

static int set_up(void **state)
{
    servers_set_up(state);
    servers_use_fleet("origins");
    write_capture();
    shell_write_text("all.sig", "activity top.req top.ack --interval 100ms\n"
                                "state top.op --trigger top.ack\n"
                                "spectrum top.req --to top.ack --interval 100ms\n"
                                "wordmap top.op --on top.req --interval 100ms\n"
                                "decode tty --interval 100ms\n");
    shell_run(0, "pdu signals define tty 'uart(top.tx, baud: 100)' --library all.sig && pdu "
                 "signals define tty 'uart(top.tx, baud: 100)'");
    shell_run(0, "pdu publish a.vcd $URL --node n --library all.sig --record a.dsk");
    return 0;
}

static void check_note(const char *notes, const struct source_row *origin,
                       const struct question *question)
{
    struct error note;

    error_set(&note, "taken to mean \"%stop.%s\"", origin->node,
              strcmp(question->signal, "op") ? "req" : "op");
    if (question != &questions[DISPLAY_DECODE])
        assert_contains(notes, note.text);
}

static void ask_command(const struct source_row *origin, enum display_kind kind)
{
    const struct question *question = &questions[kind];
    struct shell_result result =
        shell_run(0,
                  "pdu %s %s %s%s %s --for %s --format csv >records && awk -F, "
                  "'function f(name) { return $at[name] } NR == 1 { for (i = 1; i <= NF; i++) "
                  "at[$i] = i; next } %s' records",
                  measurements[kind]->name, origin->source, origin->node, question->signal,
                  question->options, origin->time, question->awk);

    assert_string_equal(result.out, label_printf("%s\n", question->answer).text);
    check_note(result.err, origin, question);
}

static void ask_program(const struct source_row *origin, enum display_kind kind)
{
    const struct question *question = &questions[kind];
    const char *name = measurements[kind]->name;
    struct buffer text = { 0 };

    buffer_printf(&text, "order \"%s %s%s %s\"\nfinally do\nprint frame %s\nend\n", name,
                  origin->node, question->signal, question->options, name);
    if (question->function)
        buffer_printf(&text, "let r = %s(\"%s%s\", %s%s\n", name, origin->node, question->signal,
                      origin->time, question->function);
    else
        buffer_printf(&text, "sleep %s\n", origin->time);
    shell_write_text("p.mp", buffer_text(&text));
    buffer_free(&text);

    struct shell_result result = shell_run(0, "pdu run p.mp %s", origin->source);

    REQUIRE(!question->function ||
                text_starts_with(result.out, label_printf("%s\n", question->answer).text),
            "%s on %s gives:\n%s", name, origin->source, result.out);
    assert_contains(result.out, question->picture);
    check_note(result.err, origin, question);
}

static struct label hex_of(const struct transfer_log *log)
{
    struct record_reader reader = { .input = { log->latest.bytes, log->latest.size, false } };
    struct label hex = { "" };

    for (struct record record; record_next(&reader, &record);)
        hex = label_printf("%s%02x", hex.text, record.transfer.words[0][0]);
    return hex;
}

static struct label answer_of(const struct reading *reading, const struct timebase *base)
{
    const struct spectrum *spectrum = reading_spectrum(reading, true);
    const struct word_counts *words = &reading->words[1];
    struct record first = reading->states ? reading_state(reading, 0) : (struct record){ 0 };

    if (plan_has_lines(reading->plan))
        return label_printf("%" PRIu64, reading->series[0].run.count.pulses);
    if (reading->states)
        return label_printf("0x%" PRIx64, column_value(reading->plan->columns.items, &first));
    if (reading->log.totals.count > 0)
        return hex_of(&reading->log);
    if (words->count == 2)
        return label_printf("%" PRIu64 " %" PRIu64, words->values[0].count, words->values[1].count);
    return label_printf("%" PRIu64 " %g", spectrum->count,
                        timebase_length(base, spectrum->max) * 1000);
}

static void keep_note(void *context, const char *text)
{
    buffer_printf(context, "%s\n", text);
}

/* The display is set up before anything is read, and then all is. */
static void ask_console(const struct source_row *origin, enum display_kind kind)
{
    const struct question *question = &questions[kind];
    char *source = memory_text(shell_run(0, "printf %%s %s", origin->source).out);
    bool plays = origin_abilities(source) & ORIGIN_SEEKS;
    struct desk *desk = desk_open(plays ? "test:" : source);
    struct buffer notes = { 0 };
    struct error line;
    struct error err;

    desk->session.notes = (struct notes){ keep_note, &notes };
    error_set(&line, "%s %s%s %s --interval 100ms", measurements[kind]->name, origin->node,
              question->signal, question->options);
    REQUIRE((!plays || desk_play(desk, source, &err)) && orders_obey(desk, line.text, &err) &&
                (!plays || orders_obey(desk, "seek all", &err)),
            "%s: %s", line.text, err.text);

    const struct model *model = screen_model(desk->screen);
    uint64_t end = ratio_floor(RATIO(model->info.timebase.tick.den, model->info.timebase.tick.num),
                               *origin->node ? 600 : 0);

    do {
        struct pollfd watch[2];
        uint64_t due_ns = plays ? player_step(desk->player, &desk->session.changed)
                                : session_step(&desk->session, watch);

        if (!plays)
            poll(watch, COUNT_OF(watch), clock_timeout_ms(MIN(due_ns, clock_now_ns() + NS_PER_MS)));
    } while (plays           ? model->status.cursor < desk->session.station.playback.last
             : *origin->node ? model->status.cursor < end
                             : desk->session.station.condition == CONDITION_LIVE);
    assert_string_equal(answer_of(screen_reading(desk->screen, kind), &model->info.timebase).text,
                        question->answer);
    check_note(buffer_text(&notes), origin, question);
    desk_close(desk);
    buffer_free(&notes);
    free(source);
}

static void ask_all(void (*ask)(const struct source_row *origin, enum display_kind kind))
{
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++) {
            if (measurements[kind]->plain_only)
                continue;
            print_message("%s on %s\n", measurements[kind]->name, origins[i].source);
            assert_non_null(questions[kind].signal);
            ask(&origins[i], kind);
        }
    }
}

TEST(commands_get_the_same_from_each_origin)
{
    ask_all(ask_command);
}

TEST(programs_get_the_same_from_each_origin)
{
    ask_all(ask_program);
}

TEST(the_console_gets_the_same_from_each_origin)
{
    ask_all(ask_console);
}

TEST(a_search_takes_the_same_names)
{
    struct shell_result result =
        shell_run(0, "pdu play a.dsk --find 'req pulses == 10' --format csv");

    assert_contains(result.err, "\"req\" is taken to mean \"top.req\"");
    assert_contains(result.out, "top.req,s,0.5,0.1,0.1,0.03,0.3,10");
}

TEST(a_gate_gets_the_same_from_each_origin)
{
    for (const struct source_row *origin = origins; origin < origins + COUNT_OF(origins);
         origin++) {
        struct shell_result result =
            shell_run(1,
                      "pdu spectrum %s %sreq --to ack --for %s --expect 'count == 60' "
                      "--expect 'max < 2ms'",
                      origin->source, origin->node, origin->time);

        assert_contains(result.err, "\"max < 2ms\" failed in 1 of 1 record; the worst is 2 ms");
        assert_null(strstr(result.err, "count == 60"));
    }
    assert_contains(shell_run(1, "pdu record $URL,since=10min fleet.dsk --for 10min "
                                 "--expect 'req pulses < 10'")
                        .err,
                    "6 of 6 records; the worst is 10, for n/top.req");
    shell_run(2, "pdu record $URL,since=10min other.dsk --for 10min --expect 'none pulses < 10'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_get_the_same_from_each_origin),
        cmocka_unit_test(programs_get_the_same_from_each_origin),
        cmocka_unit_test(the_console_gets_the_same_from_each_origin),
        cmocka_unit_test(a_search_takes_the_same_names),
        cmocka_unit_test(a_gate_gets_the_same_from_each_origin),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
