/* The waveform that a recording keeps: that it is there, that it is true, and that it is bounded.
 */
#include <signal.h>

#include "pdu/diskette/diskette.h"
#include "tests/support/chance.h"
#include "tests/support/desk.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

static int start_clean(void **state)
{
    (void)state;
    shell_run(0, "rm -f *.dsk*");
    return 0;
}

static const char *query(const char *diskette, const char *sql)
{
    return shell_run(0, "sqlite3 -newline ' ' %s \"%s\"", diskette, sql).out;
}

static const char *wave(const char *arguments)
{
    return shell_run(0, "LC_ALL=C pdu wave %s", arguments).out;
}

/*
 * Far more than the DCU retains. D0 has pulses of up to 50 samples, but one early one is long, and
 * the last never ends if it `hangs`. The other lines are noise.
 */
enum { SAMPLES = 8000000, LONG_AT = 300000, LONG = 700000, HANG_AT = 2000000 };

static struct buffer write_samples(bool hangs)
{
    struct chance chance = { 19 };
    struct buffer samples = { 0 };
    uint8_t *bytes = buffer_room(&samples, SAMPLES);
    uint64_t flips_at = 0;
    bool high = true;

    for (samples.size = 0; samples.size < SAMPLES; samples.size++) {
        size_t tick = samples.size;
        bool held = tick - LONG_AT < LONG || (hangs && tick >= HANG_AT);
        bool beside = tick + 1 == LONG_AT || tick == LONG_AT + LONG || tick + 1 == HANG_AT;

        if (tick == flips_at) {
            high = !high;
            flips_at += 1 + chance_below(&chance, 50);
        }
        bytes[tick] = (uint8_t)((chance_bits(&chance) & 0xfe) | (held || (high && !beside)));
    }
    shell_write("in.bin", bytes, SAMPLES);
    return samples;
}

struct audit {
    const struct buffer *samples;
    unsigned bit;
    uint64_t tick;
    size_t changes;
    bool surrounded; /* the tick is, by what was kept */
};

static void audit_excerpt(void *context, const struct wave_excerpt *excerpt)
{
    struct audit *audit = context;
    size_t next = 0;

    for (uint64_t tick = excerpt->time.start; tick < excerpt->time.end; tick++) {
        next += next < excerpt->count && excerpt->changes[next].tick == tick;
        REQUIRE(next > 0 && excerpt->changes[next - 1].state == WAVE_KNOWN &&
                    excerpt->changes[next - 1].value ==
                        ((unsigned)audit->samples->bytes[tick] >> audit->bit & 1U),
                "D%u is wrong at %" PRIu64, audit->bit, tick);
    }
    assert_int_equal(next, excerpt->count);
    audit->changes += excerpt->count;
    audit->surrounded |=
        excerpt->time.start + 30 < audit->tick && audit->tick + 30 < excerpt->time.end;
}

/* Checks every sample that was kept, and returns how many lines have some around the tick. */
static unsigned lines_kept_at(const struct buffer *samples, uint64_t tick)
{
    struct diskette *diskette = diskette_open("a.dsk", &(struct error){ 0 });
    unsigned kept = 0;

    assert_non_null(diskette);
    for (unsigned bit = 0; bit < 8; bit++) {
        struct audit audit = { samples, bit, .tick = tick };

        diskette_each_excerpt(diskette, label_printf("D%u", bit).text, audit_excerpt, &audit);
        assert_in_range(audit.changes, 1, 30000);
        kept += audit.surrounded;
    }
    assert_true(diskette_is_whole(diskette, &(struct error){ 0 }));
    diskette_close(diskette);
    return kept;
}

#define RAW " D0 --raw 8 --rate 1MHz --record a.dsk --force"

TEST(an_early_worst_case_outlasts_all_that_follows)
{
    static const char *const runs[] = { "pdu spectrum in.bin" RAW,
                                        "pdu spectrum in.bin --interval 77777us" RAW,
                                        "cat in.bin | pdu spectrum -" RAW };
    struct buffer samples = write_samples(false);

    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        shell_run(0, "%s", runs[i]);
        assert_string_equal(
            query("a.dsk",
                  "SELECT start, length, unfinished FROM moments ORDER BY rank DESC LIMIT 1"),
            "300000|700000|0 ");
        assert_int_equal(lines_kept_at(&samples, LONG_AT), 8);
        assert_int_equal(lines_kept_at(&samples, LONG_AT + LONG), 8);
        assert_int_equal(lines_kept_at(&samples, LONG_AT + LONG / 2), 1);
    }
    assert_contains(wave("a.dsk D0 D1 --at 650ms --span 1s"), "not kept");
    buffer_free(&samples);
}

TEST(a_hang_keeps_its_start_on_the_newest_volume)
{
    struct buffer samples = write_samples(true);

    shell_run(0, "cat in.bin | pdu spectrum -" RAW);
    assert_string_equal(query("a.dsk", "SELECT start, length FROM moments WHERE unfinished"),
                        "2000000|6000000 ");
    assert_int_equal(lines_kept_at(&samples, HANG_AT), 8);

    shell_run(0, "pdu spectrum in.bin --interval 500us --volume-size 400kB --keep 2" RAW);
    shell_run(0, "[ ! -e a.001.dsk ] && [ -z \"$(find . -name 'a.*.dsk' -size +400000c)\" ]");
    assert_contains(wave("a.dsk D0 --at 2s --span 100us"), "_/");
    buffer_free(&samples);
}

#define DUMP                                                                      \
    "$timescale 1us $end $var wire 1 ! req $end $var wire 1 \" ack $end\n"        \
    "$var wire 2 # task [1:0] $end $var wire 1 % clk $end $enddefinitions $end\n" \
    "#0 0! 0\" b0 # 0% #10 1! b1 # #12 1\" #14 0! 0\" bx # #20 $dumpoff $end\n"   \
    "#30 $dumpon 0! 0\" b10 # 0% $end #40 1! #90 1\" #95 0! 0\" b1 # #100\n"

TEST(words_unknowns_and_gaps_look_as_they_do_on_the_source)
{
    shell_write_text("a.vcd", DUMP);
    shell_run(
        0, "pdu spectrum a.vcd req --to ack --by task --names '0:idle 1:net 2:ui' --record a.dsk");
    assert_string_equal(query("a.dsk", "SELECT text FROM moment ORDER BY length DESC"), "ui net ");
    shell_run(0, "pdu wave a.vcd req '!ack' task --names '0:idle 1:net 2:ui' --at 50us --span "
                 "100us | sed 1d >source &&"
                 "pdu wave a.dsk req '!ack' task --at 50us --span 100us | sed 1d | cmp - source && "
                 "grep -q 'idle.*ui.*net' source");
    assert_contains(shell_run(2, "pdu wave a.dsk other").err, "it has req, ack, task");
}

TEST(a_bus_keeps_its_lines_and_transfers)
{
#define I2C " 'i2c(SCL, SDA)' "
    shell_run(0, "pdu spectrum test:board" I2C "--for 200ms --record a.dsk &&"
                 "pdu decode test:board" I2C "--for 200ms --record b.dsk");
    assert_contains(query("b.dsk", "SELECT kind, subject FROM moment"),
                    "error|nack on i2c(SCL, SDA)");
    shell_run(0, "for run in 'a.dsk 5090us' 'b.dsk 108150us'; do set -- $run;"
                 " pdu wave test:board" I2C "SCL SDA --at $2 --span 150us | sed 1d >source &&"
                 " pdu wave $1" I2C "SCL SDA --at $2 --span 150us | sed 1d | cmp - source &&"
                 " grep -q 50 source || exit; done");
}

TEST(a_failed_timing_is_kept_where_it_is_worst)
{
    shell_run(1, "pdu decode test:board 'spi(SCK, select: !CS, clock: 4MHz)' --timing --for 20ms"
                 " --record a.dsk");
    assert_contains(query("a.dsk", "SELECT kind, subject, text FROM moment"),
                    "must be at least 250 ns");
    assert_contains(query("a.dsk", "SELECT name FROM excerpts"), "SCK");
}

TEST(a_display_with_its_own_clock_is_placed_on_the_source)
{
    struct buffer samples = { 0 };

    for (unsigned tick = 0; tick < 100000; tick++)
        buffer_add_number(&samples,
                          (tick % 10 >= 5) | (tick % 1000 < 20 || tick - 30000 < 20500) << 1, 1);
    shell_write("in.bin", samples.bytes, samples.size);
    buffer_free(&samples);
    shell_write_text("own.sig", "spectrum D1 --clock D0 --expect 'max < 10'\n");
    shell_run(1, "pdu record in.bin a.dsk --raw 8 --rate 1MHz --library own.sig");
    assert_string_equal(query("a.dsk", "SELECT kind, start, length FROM moments ORDER BY kind"),
                        "1|30005|20500 2|30005|20500 ");
    assert_contains(query("a.dsk", "SELECT name FROM excerpts"), "D1 D0 ");
}

TEST(alerts_and_failed_expects_are_kept_and_a_pipe_says_where)
{
    shell_write_text("a.vcd", DUMP);
    shell_write_text("a.mp", "on ack do alert \"answered\" end\nwait req\nwait req\n"
                             "expect wait ack within 5us, \"late\"\n");
    shell_run(1, "cat a.vcd | pdu run a.mp - --record a.dsk 2>said");
    assert_string_equal(query("a.dsk", "SELECT kind, text FROM moment ORDER BY start + length"),
                        "alert|answered expect|late alert|answered ");
    assert_contains(shell_run(0, "sed -n 's/^pdu: to see it: //p' said | sh").out, "req");

    shell_run(
        1, "cat a.vcd | pdu activity - req --interval 20us --expect 'duty < 50%%' --record b.dsk");
    assert_string_equal(query("b.dsk", "SELECT start, text FROM moments ORDER BY start"),
                        "40|100% 60|100% 80|75% ");
}

TEST(the_first_and_the_newest_alerts_stay_within_the_size)
{
    shell_write_text("a.mp", "every 1ms do alert now end\non noise do end\n");
    shell_run(0, "pdu run a.mp test: --for 150ms --record a.dsk --evidence 100kB &&"
                 "pdu run a.mp test: --for 150ms --record none.dsk --evidence 0 &&"
                 "[ $(($(wc -c <a.dsk) - $(wc -c <none.dsk))) -lt 125000 ]");
    assert_string_equal(
        query("a.dsk",
              "SELECT min(start), max(start) > 0.148, count(*) BETWEEN 3 AND 100 FROM moment"),
        "0.001|1|1 ");
    assert_string_equal(query("none.dsk", "SELECT count(*) FROM moments"), "0 ");
    assert_contains(shell_run(2, "pdu wave none.dsk").err, "no waveform");
}

TEST(a_kill_leaves_the_evidence_of_a_live_source)
{
    pid_t dcu = live_listen("test:board");
    pid_t pdu =
        shell_start("exec pdu spectrum dcu:link '!IRQ' --interval 50ms --record a.dsk >live");

    shell_eventually("pdu wave a.dsk IRQ");
    shell_finish(pdu, SIGKILL);
    shell_finish(dcu, SIGTERM);
    /* The very longest may have come in the last second, whose evidence is lost. */
    assert_contains(shell_run(0, "pdu wave a.dsk IRQ").out, "longest: !IRQ");
    shell_run(0, "pdu report a.dsk --html a.html --force");
}

TEST(the_console_keeps_evidence_too)
{
    desk_write_rig();

    struct desk *desk = desk_open("rig.vcd --library rig.sig");

    desk_settle(desk);
    desk_type(desk, "r");
    desk_settle(desk);
    desk_close(desk);
    assert_contains(query("probetop-1.dsk", "SELECT subject FROM moment"), "rig.req to rig.ack");
    assert_contains(wave("probetop-1.dsk req ack"), "ack");
}

TEST(a_released_diskette_gains_evidence_on_its_own_axis)
{
    shell_run(0, "cp \"$ROOT\"/tests/fixtures/released* . && pdu report released.dsk --html "
                 "old.html --force");
    assert_contains(shell_run(0, "cat old.html").out, "No waveform of it was kept");
    shell_run(0, "pdu record released.vcd new.dsk --library released.sig &&"
                 "pdu record released.vcd released.dsk --library released.sig --append");
    shell_run(
        0,
        "sqlite3 released.dsk \"SELECT start - (SELECT start + length FROM entries WHERE kind = 2),"
        " length, body FROM excerpts\" >appended && test -s appended &&"
        "sqlite3 new.dsk 'SELECT start, length, body FROM excerpts' | cmp - appended");
}

TEST(a_changed_excerpt_is_never_shown)
{
    shell_write_text("a.vcd", DUMP);
    shell_run(0, "pdu spectrum a.vcd req --to ack --record a.dsk");
    query("a.dsk", "UPDATE excerpts SET body = '[[0,1]]' WHERE name = 'ack'");
    assert_contains(shell_run(2, "pdu report a.dsk --html a.html --force").err,
                    "waveforms cannot be read");
    assert_contains(shell_run(2, "pdu wave a.dsk ack").err, "waveforms cannot be read");
}

#define CASE(name) cmocka_unit_test_setup(name, start_clean)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_early_worst_case_outlasts_all_that_follows),
        CASE(a_hang_keeps_its_start_on_the_newest_volume),
        CASE(words_unknowns_and_gaps_look_as_they_do_on_the_source),
        CASE(a_bus_keeps_its_lines_and_transfers),
        CASE(a_failed_timing_is_kept_where_it_is_worst),
        CASE(a_display_with_its_own_clock_is_placed_on_the_source),
        CASE(alerts_and_failed_expects_are_kept_and_a_pipe_says_where),
        CASE(the_first_and_the_newest_alerts_stay_within_the_size),
        CASE(a_kill_leaves_the_evidence_of_a_live_source),
        CASE(the_console_keeps_evidence_too),
        CASE(a_released_diskette_gains_evidence_on_its_own_axis),
        CASE(a_changed_excerpt_is_never_shown),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
