/* What a diskette must survive: kills, a full disk, damage, and the passing of versions. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "pdu/diskette/diskette.h"
#include "pdu/diskette/write/volume_writer.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { KILLS = 200, KILL_WITHIN_US = 60000, FLIPS = 300, VERSION_LOW_BYTE = 63 };

/* In each interval of the test pattern, count[0] is high for half the ticks, one at a time. */
#define PATTERN "activity test: 'count[?]' --interval 100us --format csv"
enum { PATTERN_TICKS = 100 };

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return *seed >> 33;
}

struct verdict {
    uint64_t records;
    bool whole, contiguous;
};

/* Reads a recording of PATTERN, and fails the test at any number that is wrong. */
static struct verdict inspect(const char *path)
{
    struct error err;
    struct diskette *diskette = diskette_open(path, &err);
    struct verdict verdict = { .contiguous = true };
    struct entry entry;

    if (!diskette)
        return verdict;
    for (uint64_t end = 0; diskette_next(diskette, &entry); end = entry.record.end) {
        assert_true(entry.record.start >= end);
        verdict.contiguous &= entry.record.start == end;
        if (entry.kind == ENTRY_GAP)
            continue;
        REQUIRE(entry.kind == ENTRY_RECORD, "an entry of kind %d", entry.kind);
        assert_string_equal(entry.plan->columns.items[7].name, "count[0]");
        assert_int_equal(entry.record.end - entry.record.start, PATTERN_TICKS);
        assert_int_equal(entry.record.counts.lines[7].active, PATTERN_TICKS / 2);
        assert_int_equal(entry.record.counts.lines[7].pulses, PATTERN_TICKS / 2);
        verdict.records++;
    }
    verdict.whole = diskette_is_whole(diskette, &err);
    diskette_close(diskette);
    return verdict;
}

/*
 * Small volumes, written flat out, put the moments among making, committing and changing volumes.
 * Each diskette is killed five times, so recovering and appending are hit as well.
 */
TEST(two_hundred_kills_leave_it_whole)
{
    uint64_t seed = 1;
    uint64_t before = 0;
    uint64_t recorded = 0;

    for (int kill = 0; kill < KILLS; kill++) {
        if (kill % 5 == 0) {
            shell_run(0, "rm -f k.*");
            recorded += before;
            before = 0;
        }

        pid_t pdu = shell_start("exec pdu " PATTERN " --for 1h --record k.dsk --volume-size 100kB"
                                " --append >/dev/null");

        if (kill % 5 == 4) /* however slow the machine, there is something to lose */
            shell_eventually("[ -f k.002.dsk ]");
        usleep((useconds_t)(next_random(&seed) % KILL_WITHIN_US));
        assert_int_equal(shell_finish(pdu, SIGKILL), 128 + SIGKILL);
        if (access("k.001.dsk", F_OK) != 0)
            continue;

        struct verdict verdict = inspect("k.dsk");

        REQUIRE(verdict.whole && verdict.contiguous && verdict.records >= before,
                "after kill %d: %s", kill, shell_run(-1, "pdu play k.dsk --type gap").err);
        before = verdict.records;
    }
    assert_true(recorded >= KILLS);
    shell_run(0, "pdu play k.dsk --type gap");
}

TEST(what_a_quiet_source_gave_is_committed_without_more_input)
{
    shell_run(0, "mkfifo pipe");

    pid_t pdu = shell_start("exec pdu record pipe q.dsk --raw 8 --rate 1kHz --interval 1s");
    pid_t feeder = shell_start("exec >pipe; head -c 5500 /dev/zero; exec sleep 100");
    const char *all_there = "pdu play q.dsk --format csv >played && [ $(wc -l <played) = 41 ]";

    shell_eventually("%s", all_there);
    shell_finish(pdu, SIGKILL);
    shell_finish(feeder, SIGKILL);
    shell_run(0, "%s", all_there);
}

TEST(a_full_disk_is_reported_and_leaves_it_whole)
{
    static const unsigned blocks[] = { 100, 200, 1000, 3000 };

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        shell_run(0, "pdu " PATTERN " --for 10ms --record full.dsk --force");
        assert_contains(shell_run(2,
                                  "ulimit -f %u; pdu " PATTERN
                                  " --for 1h --record full.dsk --append >/dev/null",
                                  blocks[i])
                            .err,
                        "cannot write full.dsk");

        struct verdict verdict = inspect("full.dsk");

        assert_true(verdict.whole && verdict.contiguous && verdict.records >= 100);
        shell_run(0, "pdu " PATTERN " --for 10ms --record full.dsk --append");
        assert_int_equal(inspect("full.dsk").records, verdict.records + 100);
    }
    assert_contains(shell_run(2, "ulimit -f 8; pdu " PATTERN " --for 1ms --record none.dsk").err,
                    "cannot write none.dsk");
    shell_run(0, "! ls none.dsk*");
}

static struct buffer intact_diskette(void)
{
    struct buffer bytes = { 0 };

    shell_run(0, "pdu " PATTERN " --for 100ms --record sound.dsk --force >live");

    FILE *file = fopen("sound.dsk", "rb");

    REQUIRE(file, "no diskette");
    bytes.size = fread(buffer_room(&bytes, 1 << 20), 1, 1 << 20, file);
    fclose(file);
    return bytes;
}

TEST(a_flipped_bit_never_gives_a_wrong_number_or_a_silent_loss)
{
    struct buffer file = intact_diskette();
    uint64_t seed = 2;
    unsigned salvaged = 0;

    for (int flip = 0; flip < FLIPS; flip++) {
        size_t at = next_random(&seed) % file.size;
        uint8_t bit = (uint8_t)(1U << next_random(&seed) % 8);

        if (flip % 3 == 0) /* a page's own header and pointers */
            at = at / 4096 * 4096 + at % 24;
        file.bytes[at] ^= bit;
        shell_write("flipped.dsk", file.bytes, file.size);
        file.bytes[at] ^= bit;

        struct verdict verdict = inspect("flipped.dsk");

        REQUIRE(!verdict.whole || verdict.records == 1000, "byte %zu: a silent loss", at);
        salvaged += !verdict.whole && verdict.records >= 900;
    }
    assert_true(salvaged > FLIPS / 3);
    buffer_free(&file);
}

static void assert_salvaged(const char *path, unsigned least_rows)
{
    assert_contains(shell_run(2, "pdu play %s --format csv >played", path).err,
                    "is damaged: records between");
    shell_run(0, "[ $(wc -l <played) -gt %u ] && ! grep -vxFf live played", least_rows);
}

TEST(a_lost_page_or_tail_gives_the_rest)
{
    struct buffer file = intact_diskette();

    memset(file.bytes + file.size / 2 / 4096 * 4096, 0, 4096);
    shell_write("holed.dsk", file.bytes, file.size);
    assert_salvaged("holed.dsk", 7000);
    shell_run(0, "pdu play holed.dsk --seek 99ms --format csv | tail -n 80 >last && tail -n 80 "
                 "live | cmp - last");
    shell_run(0, "head -c %zu sound.dsk >cut.dsk", file.size * 3 / 4);
    assert_salvaged("cut.dsk", 4000);
    buffer_free(&file);
}

TEST(a_newer_format_is_refused_by_name)
{
    struct buffer file = intact_diskette();

    file.bytes[VERSION_LOW_BYTE] = 99;
    shell_write("new.dsk", file.bytes, file.size);
    shell_write("copy", file.bytes, file.size);
    assert_contains(shell_run(2, "pdu play new.dsk").err, "new.dsk is in diskette format 99");
    assert_contains(shell_run(2, "pdu record test: new.dsk --append").err, "use a newer Probetop");
    shell_run(0, "cmp new.dsk copy");
    buffer_free(&file);
}

/* No fixture is ever made anew. Fields may be added to records, so only the old ones count. */
static void play_fixture(int version)
{
    shell_run(0,
              "cp \"$ROOT/tests/fixtures/version-%d.dsk\" old.dsk && "
              "pdu play old.dsk --format json | tail -n +2 >played",
              version);
    shell_run(0,
              "sed 's/}$//' \"$ROOT/tests/fixtures/version-%d.jsonl\" >wanted &&"
              " [ $(wc -l <wanted) = $(wc -l <played) ] &&"
              " [ $(grep -cFf wanted played) = $(wc -l <wanted) ]",
              version);
}

#define VIEW_COLUMNS " FROM sqlite_master m, pragma_table_info(m.name) p WHERE m.type = 'view'"

/* Loading it for writing is what migrates it. Old columns keep their names, places and values. */
static void assert_migrates(void)
{
    const char *all = "pdu play old.dsk --format json && sqlite3 old.dsk <old.sql";
    const char *places = "sqlite3 old.dsk \"SELECT m.name, cid, p.name" VIEW_COLUMNS "\"";
    struct header header;
    struct volume_writer writer;
    struct error err;

    shell_run(0, "sqlite3 old.dsk \"SELECT 'SELECT ' || group_concat('[' || p.name || ']') || "
                 "' FROM ' || m.name || ';'" VIEW_COLUMNS " GROUP BY m.name\" >old.sql");
    shell_run(0, "{ %s; } >before && %s >places && grep -q 'spectrum|3|count' places", all, places);
    REQUIRE(volume_writer_load(&writer, "old.dsk", &header, &err), "%s", err.text);
    volume_writer_eject(&writer);
    header_free(&header);
    shell_run(0, "{ %s; } | cmp - before", all);
    shell_run(0, "%s | grep -xFf places | sort >kept && sort places | cmp - kept", places);
    assert_string_equal(shell_run(0, "sqlite3 old.dsk 'PRAGMA user_version'").out, "3\n");
}

TEST(version_1_still_plays)
{
    play_fixture(1);
    assert_migrates();
}

/* It has sensors, a formula, a newcomer's columns, a timer's spectrum and evictions. */
TEST(version_2_still_plays)
{
    play_fixture(2);
    assert_contains(shell_run(0, "pdu play old.dsk").out, "durations of job");
    assert_contains(shell_run(0, "pdu spectrum old.dsk job").out, "durations of job");
    assert_migrates();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_hundred_kills_leave_it_whole),
        cmocka_unit_test(what_a_quiet_source_gave_is_committed_without_more_input),
        cmocka_unit_test(a_full_disk_is_reported_and_leaves_it_whole),
        cmocka_unit_test(a_flipped_bit_never_gives_a_wrong_number_or_a_silent_loss),
        cmocka_unit_test(a_lost_page_or_tail_gives_the_rest),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
        cmocka_unit_test(version_1_still_plays),
        cmocka_unit_test(version_2_still_plays),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
