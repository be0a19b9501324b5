/* Durations by key, as users meet them. The engine's own answers are held to the naive model. */
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define PAIRED \
    "req --to ack --id id --to-id rid --by kind --worst 3 --shortest 1 --show kind --show v"

/* Prints those fields of each CSV row, by name. */
#define PICK(names)                                                                             \
    " --format csv | awk -F, -v names='" names "' 'BEGIN { n = split(names, name, \" \") } "    \
    "NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } { for (i = 1; i <= n; i++) printf " \
    "\"%%s%%s\", $at[name[i]], i < n ? \" \" : \"\\n\" }'"

/*
 * Requests 1, 2 and 3 come at 10, 20 and 30 s, of the kinds -1, 1 and 1. The answers are 2 at 25 s,
 * a stray at 40 s and 1 at 60 s.
 */
static int set_up(void **state)
{
    int status = shell_set_up(state);

    shell_write_text(
        "a.vcd",
        "$timescale 1s $end $var wire 1 q req $end $var wire 1 a ack $end $var wire 1 v v $end\n"
        "$var wire 2 i id [1:0] $end $var wire 3 r rid [2:0] $end $var integer 4 k kind $end\n"
        "$enddefinitions $end\n#0 0q 0a xv b1 i b10 r b1111 k\n#10 1q #12 0q b10 i b1 k 1v\n"
        "#20 1q #22 0q b11 i #25 1a #27 0a b111 r #30 1q #32 0q #40 1a #42 0a b1 r #60 1a #100\n");
    return status;
}

TEST(a_diskette_s_intervals_join_to_the_records_of_the_capture)
{
    const char *expected = "spectrum 0xf 0 100 1 0 1 50  \n"
                           "spectrum 0x1 0 100 1 1 1 70  \n"
                           "duration 0x1 30 70  true   0x3 1\n"
                           "duration 0xf 10 50  false   0x1 x\n"
                           "duration 0x1 20 5  false   0x2 1\n"
                           "duration 0x1 20 5  false   0x2 1\n";

    assert_string_equal(shell_run(0, "pdu spectrum a.vcd " PAIRED PICK(
                                         "type by start length count open strays max id v"))
                            .out,
                        expected);
    assert_string_equal(
        shell_run(0,
                  "pdu spectrum a.vcd " PAIRED
                  " --interval 7s --record a.dsk --format json | grep -c '\"type\":\"duration\"'")
            .out,
        "4\n");
    assert_string_equal(shell_run(0, "pdu spectrum a.dsk " PAIRED PICK(
                                         "type by start length count open strays max id v"))
                            .out,
                        expected);
    assert_string_equal(
        shell_run(0, "sqlite3 a.dsk 'SELECT \"by\", sum(count), max(max), sum(time) FROM spectrum "
                     "WHERE \"by\" NOT NULL GROUP BY 1; SELECT start, length, open, id, \"values\" "
                     "FROM duration WHERE list = \"worst\" ORDER BY length DESC'")
            .out,
        "0x1|1|70.0|75.0\n0xf|1|50.0|50.0\n30.0|70.0|1|0x3|[\"0x1\",\"0x1\"]\n"
        "10.0|50.0|0|0x1|[\"0xf\",\"x\"]\n20.0|5.0|0|0x2|[\"0x1\",\"0x1\"]\n");
    assert_contains(shell_run(0, "pdu report a.dsk").out, "kind -1, id 0x1, kind -1, v x");
    assert_contains(shell_run(0, "pdu compare a.dsk a.dsk --tolerance 1%%").out, "by kind = -1");
    assert_contains(shell_run(1, "pdu play a.dsk --format json --expect 'max_finished < 9s'").err,
                    "by kind = -1, at 10 s");
    assert_contains(shell_run(2, "pdu spectrum a.dsk req --to ack --id id --to-id rid").err,
                    "was not recorded");
}

/* The starts of the intervals that a search picks. */
static const char *found(const char *search)
{
    return shell_run(0, "pdu play s.dsk %s" PICK("start") " | uniq | xargs", search).out;
}

/* In the first 10 s, idle lasts 1 and 5 s, and run 2 s. In the next, idle 1 s, and run 3 and 4 s.
 */
TEST(a_search_tests_each_key)
{
    shell_write_text("s.vcd", "$timescale 1s $end $var wire 2 t t [1:0] $end $enddefinitions $end\n"
                              "#0 b11 t #1 b0 t #2 b1 t #4 b0 t #9 b1 t #12 b0 t #13 b1 t\n"
                              "#17 b11 t #20\n");
    shell_run(0, "pdu spectrum s.vcd t --names '0:idle 1:run' --interval 10s --record s.dsk");
    assert_string_equal(found("--find 't mean > 3s'"), "10\n");
    assert_string_equal(found("--find 't share >= 60%'"), "0 10\n");
    assert_string_equal(found("--find 't max >= 4s where by == run'"), "10\n");
    assert_string_equal(found("--worst t"), "0\n");
    assert_string_equal(found("--worst 't where by == run'"), "10\n");
    assert_string_equal(found("--worst 't mean where by != 1'"), "0\n");
    assert_contains(shell_run(2, "pdu play s.dsk --worst 't where by != rnu'").err, "rnu");
    assert_contains(shell_run(2, "pdu play s.dsk --worst 't where id == 1'").err, "field \"id\"");

    shell_run(0, "pdu spectrum s.vcd t --period --record p.dsk && pdu play p.dsk --format json");
    assert_string_equal(
        shell_run(0, "sqlite3 p.dsk 'SELECT sum(count), count(share), count(time) FROM spectrum'")
            .out,
        "4|0|0\n");
}

TEST(as_many_wait_by_job_as_by_order)
{
    shell_write_text("m.sim", "event done\njob j every 1us\n if 0.01%\n  pulse done\n end\nend\n");
    assert_contains(
        shell_run(2, "pdu spectrum sim:m.sim j.arrive --to done --pair fifo --for 2s").err,
        "limit of 1,048,576 requests");
}

TEST(a_program_gets_a_record_for_each_key)
{
    shell_write_text("p.mp", "for s in spectrum(req, 100s, to: ack, id: id, to_id: rid, by: kind, "
                             "worst: 2, show: [rid, v]) do\n"
                             "  print s.by, s.count, s.share, s.durations[0].length, "
                             "s.durations[0].open, s.durations[0].values\nend\n");
    assert_string_equal(shell_run(0, "pdu run p.mp a.vcd").out,
                        "-1 1 0.5 50 s false [2, none]\n1 1 0.75 70 s true [7, 1]\n");
}

/* The pattern's pulse is high for 1 to 32 of 64 ticks. */
TEST(duties_are_shares_everywhere)
{
    assert_string_equal(shell_run(0, "pdu spectrum test: pulse --duty --bin 2.5%% --for 2050us "
                                     "--interval 1ms --record d.dsk >/dev/null && "
                                     "pdu spectrum d.dsk pulse --duty --expect 'max <= 50%%'" PICK(
                                         "count min mean max bin bin0 bin20"))
                            .out,
                        "32 0.015625 0.2578125 0.5 0.025 1 1\n");
    assert_string_equal(shell_run(0, "sqlite3 d.dsk 'SELECT min(min), max(max) FROM spectrum'").out,
                        "0.015625|0.5\n");
    assert_contains(shell_run(0, "pdu report d.dsk").out, "25.8%");
    assert_string_equal(shell_run(0, "pdu play d.dsk --find 'pulse > 49%%'" PICK("start max")).out,
                        "0.002 0.5\n");
    shell_write_text("p.mp",
                     "let s = spectrum(pulse, 2050us, duty: true, bin: 2%)\nprint s.max, s.bin\n");
    assert_string_equal(shell_run(0, "pdu run p.mp test:").out, "0.5 0.02\n");
}

/* The word counts up from 0, and each value lasts `1 + step % lengths` ticks. */
static void write_steps(unsigned steps, unsigned values, unsigned lengths)
{
    struct buffer vcd = { 0 };
    uint64_t time = 0;

    buffer_add_text(&vcd,
                    "$timescale 1ns $end $var wire 16 ! w [15:0] $end $enddefinitions $end\n");
    for (unsigned step = 0; step <= steps; time += 1 + step++ % lengths) {
        buffer_printf(&vcd, "#%" PRIu64 " b", time);
        for (unsigned bit = 13; bit-- > 0;)
            buffer_add(&vcd, step % values >> bit & 1 ? "1" : "0", 1);
        buffer_add_text(&vcd, " !\n");
    }
    shell_write("w.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);
}

TEST(there_are_up_to_4096_keys_in_the_time_that_is_reported)
{
    write_steps(9000, 4096, 1);
    assert_string_equal(shell_run(0, "pdu spectrum w.vcd w --format csv | grep -c ^spectrum").out,
                        "4096\n");
    write_steps(9000, 8192, 1);
    assert_contains(shell_run(2, "pdu spectrum w.vcd w").err,
                    "at 4.096 µs, the durations have over the limit of 4,096 keys");
    shell_run(0, "pdu spectrum w.vcd w --start 6us");
}

/* 101 and 4,001 are prime, so each key has every length once: more buckets than the DCU keeps. */
TEST(keys_that_are_sent_in_parts_add_up_exactly)
{
    write_steps(101 * 4001, 101, 4001);
    assert_string_equal(
        shell_run(0, "pdu spectrum w.vcd w" PICK("count max p50 p99") " | sed 1d | uniq").out,
        "4001 4.001e-06 2.001e-06 3.961e-06\n");
}

TEST(bad_options_say_how_to_mend_them)
{
    static const char *const cases[][2] = {
        { "pulse --id count", "--id needs --to" },
        { "pulse --to ack --to-id count", "--to-id needs --id" },
        { "pulse --to ack --id count --pair first", "leave out --pair first" },
        { "pulse --show count", "give --worst N" },
        { "pulse --worst 10001", "from 1 to 10000" },
        { "pulse --worst 1 --show ack --show ack", "twice" },
        { "pulse --by cuont", "--by: " },
        { "pulse --duty --bin 1us", "a percentage" },
        { "pulse --bin 1%", "needs --duty" },
        { "count --to ack", "is a word" },
        { "count[0] --to 'high' --id count --for 1s", "limit of 400,000 requests" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, "set -f; pdu spectrum test: %s", cases[i][0]).err,
                        cases[i][1]);
}

TEST(the_console_has_the_table_a_key_s_bars_and_a_form)
{
    shell_write_text("k.sig", "signal both = req & v\nspectrum req --to ack --id id --to-id rid "
                              "--by kind --worst 1 --show both\n");

    struct desk *desk = desk_open("a.vcd --library k.sig --interval 10s");

    desk_settle(desk);
    desk_type(desk, "4w↓");
    assert_contains(desk_screen(desk, 80, 24, false), ">=70 s");
    assert_contains(desk_screen(desk, 80, 24, false), "┼┬─");
    desk_type(desk, "s↓↓↓↓↓↓↓↓↓↓↓↓↓↓↓\n2\n");
    desk_close(desk);
    assert_contains(shell_run(0, "cat k.sig").out, "--worst 1 --shortest 2 --show both");
    assert_contains(shell_run(2, "pdu signals remove both --library k.sig").err, "both");
}

/* The lines of the README that have `text`, run from a folder with the examples in it. */
static const char *run_readme(const char *text)
{
    return shell_run(0,
                     "ln -sfn \"$ROOT/examples\" examples && grep '^    .*%s' \"$ROOT/README.md\" "
                     "| sh -e",
                     text)
        .out;
}

TEST(the_readme_s_examples_find_the_culprits)
{
    assert_contains(run_readme("rtos"), "3.2501 ms  131.9011 ms  logger");
    shell_write_text("slow", run_readme("reorder"));
    assert_string_equal(shell_run(0, "grep -c 'cycle [0-9]*9[3-9][0-9] .* 0x[c-f]...$' slow").out,
                        "5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diskette_s_intervals_join_to_the_records_of_the_capture),
        cmocka_unit_test(a_search_tests_each_key),
        cmocka_unit_test(as_many_wait_by_job_as_by_order),
        cmocka_unit_test(a_program_gets_a_record_for_each_key),
        cmocka_unit_test(duties_are_shares_everywhere),
        cmocka_unit_test(there_are_up_to_4096_keys_in_the_time_that_is_reported),
        cmocka_unit_test(keys_that_are_sent_in_parts_add_up_exactly),
        cmocka_unit_test(bad_options_say_how_to_mend_them),
        cmocka_unit_test(the_console_has_the_table_a_key_s_bars_and_a_form),
        cmocka_unit_test(the_readme_s_examples_find_the_culprits),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
