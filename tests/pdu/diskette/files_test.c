/* Diskettes among other files and programs: nothing is lost, and nothing of another's is touched.
 */
#include <signal.h>
#include <sqlite3.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

/* 80 rows a millisecond, flat out; and 20 a second, by the clock. */
#define PATTERN "pdu activity test: 'count[?]' --interval 100us --format csv"
#define LIVE "pdu activity sim:dualcpu cpu1.busy --interval 50ms --format csv"
#define SET " --volume-size 113kB"

static int start_clean(void **state)
{
    (void)state;
    shell_run(0, "chmod -R u+rw . && rm -rf ./*");
    return 0;
}

/* Runs the next command so that permissions bind it, even for the superuser. */
static const char *unprivileged(void)
{
    return geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search" : "";
}

static void await_rows(const char *diskette, unsigned rows)
{
    shell_eventually("[ $(pdu play %s --format csv | wc -l) -gt %u ]", diskette, rows);
}

/* Its results are in "live", and its messages in "said". */
static pid_t start_live(const char *diskette, const char *options)
{
    pid_t pdu = shell_start("exec " LIVE " --record %s %s >live 2>said", diskette, options);

    await_rows(diskette, 2);
    return pdu;
}

static void assert_files(const char *wanted)
{
    assert_string_equal(shell_run(0, "echo $(LC_ALL=C ls -d *.dsk*)").out, wanted);
}

/* It is in the middle of a query until it is closed. */
static sqlite3 *begin_query(const char *path)
{
    sqlite3 *db = NULL;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "BEGIN; SELECT count(*) FROM entries", NULL, NULL, NULL),
                     SQLITE_OK);
    return db;
}

TEST(a_name_alone_makes_no_file_a_volume)
{
    shell_run(0,
              PATTERN " --for 1ms --record run.2024.dsk && cp run.2024.dsk run.001.dsk &&"
                      " echo notes >run.007.dsk && echo notes >run.dsk-new && cksum run.* >sums");
    assert_contains(shell_run(2, "pdu play run.dsk").err, "cannot open run.dsk");
    assert_contains(shell_run(2, PATTERN " --for 1ms --record run.dsk --force" SET).err,
                    "run.001.dsk is in the way");
    shell_run(0, "for how in '' --force --append; do rm -f run.dsk; " PATTERN
                 " --for 2ms --record run.dsk $how >live && pdu play run.dsk --format csv |"
                 " cmp - live || exit; done; rm run.dsk; cksum run.* | cmp - sums");
}

TEST(a_set_is_replaced_kept_and_played_without_its_neighbours)
{
    shell_run(0, PATTERN " --for 1ms --record run.2024.dsk && " PATTERN
                         " --for 600ms --record other.dsk" SET " && mv other.009.dsk run.009.dsk &&"
                         " rm other.* && cksum run.* >sums && mv run.009.dsk later");
    shell_run(0, PATTERN " --for 200ms --record run.dsk" SET " && mv later run.009.dsk");
    shell_run(0, PATTERN " --for 40ms --record run.dsk --force" SET
                         " >live && pdu play run.dsk --format csv | cmp - live");
    assert_files("run.001.dsk run.002.dsk run.009.dsk run.2024.dsk\n");
    shell_run(0, "cp run.2024.dsk run.001.dsk && " PATTERN
                 " --for 52ms --record run.dsk --append --keep 2" SET);
    assert_files("run.001.dsk run.003.dsk run.004.dsk run.009.dsk run.2024.dsk\n");
    shell_run(0, "cmp run.001.dsk run.2024.dsk && cksum run.009.dsk run.2024.dsk | cmp - sums");
}

/* The limits stop the making of the file, of the log's index, and a commit. */
TEST(force_keeps_the_old_one_until_the_new_is_safe)
{
    static const unsigned blocks[] = { 4, 60, 80, 100 };
    static const char *const shapes[] = { "", SET };

    shell_run(0, "head -c 100000 /dev/zero >zeros");
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        shell_run(0, PATTERN " --for 60ms --record a.dsk --force %s && cksum a.* >sums",
                  shapes[shape]);
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            assert_contains(shell_run(2,
                                      "ulimit -f %u; pdu record zeros a.dsk --raw 8 --rate 1kHz"
                                      " --interval 10ms --force %s",
                                      blocks[i], shapes[i % 2])
                                .err,
                            "--force kept the old diskette as a.dsk");
            shell_run(0, "cksum a.* | cmp - sums");
        }
    }
    shell_run(0, PATTERN " --for 1ms --record a.dsk --force");
    assert_files("a.dsk\n");
}

TEST(a_run_that_fails_replaces_nothing)
{
    static const char *const at_once[] = { "alert \"go\"\\nprint 1 / len(\"\")", "exit 1" };
    static const char *const midway[] = { "run p.mp test:", "record bad.vcd" };

    shell_run(0, PATTERN " --for 1ms --record a.dsk && cp a.dsk old");
    for (size_t i = 0; i < COUNT_OF(at_once); i++) {
        assert_contains(shell_run(2,
                                  "printf '%s\\n' >p.mp; pdu run p.mp test: --record a.dsk --force",
                                  at_once[i])
                            .err,
                        "--force kept the old diskette as a.dsk");
        shell_run(0, "cmp a.dsk old && [ ! -e a.replaced.dsk ]");
    }
    shell_write_text("p.mp", "sleep 5ms\nprint 1 / len(\"\")\n");
    shell_run(0, "(echo '$timescale 1us $end $var wire 1 ! a $end'; seq -f '#%%.0f 1!' 0 99999; "
                 "echo '#5 0!'; echo '#6') >bad.vcd");
    for (size_t i = 0; i < COUNT_OF(midway); i++) {
        assert_contains(
            shell_run(2, "pdu %s %s a.dsk --force --interval 1ms", midway[i], i ? "" : "--record")
                .err,
            "--force kept the old diskette as a.replaced.dsk");
        await_rows("a.dsk", 2);
        shell_run(0, "cmp a.replaced.dsk old && mv a.replaced.dsk a.dsk");
    }
    shell_run(
        0, "echo 'sleep 5ms' >p.mp; pdu run p.mp test: --record a.dsk --force && ! cmp a.dsk old");
    shell_run(1, "[ -e a.replaced.dsk ]");
}

TEST(an_endless_recording_lets_the_old_one_go)
{
    shell_run(0, PATTERN " --for 1ms --record a.dsk");

    pid_t pdu = start_live("a.dsk", "--force");

    shell_eventually("pdu play a.dsk | grep -q cpu1 && [ ! -e a.replaced.dsk ]");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(every_reader_misses_the_newest_volume)
{
    static const char *const readers[] = {
        "play w.dsk",
        "report w.dsk",
        "compare w.dsk w.001.dsk",
        "compare w.001.dsk w.dsk",
        "history w.dsk 'count[0]'",
        "run p.mp w.dsk",
        "record test: w.dsk --append --volume-size 100kB",
    };

    shell_write_text("p.mp", "every 10ms do\n  print now\nend\n");
    shell_run(0, PATTERN " --for 80ms --record w.dsk" SET
                         " >live && mv w.003.dsk away && [ ! -e w.004.dsk ]");
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_contains(shell_run(2, "pdu %s", readers[i]).err, "w.003.dsk is missing");
    shell_run(2, "pdu play w.dsk --format csv >played");
    shell_run(0, "[ $(wc -l <played) -gt 4000 ] && head -n $(wc -l <played) live | cmp - played");
    shell_run(0, "pdu play w.002.dsk && mv away w.003.dsk && pdu play w.dsk");
}

TEST(whoever_can_read_it_can_play_it)
{
    static const char *const states[] = {
        "true",
        "rm a.dsk-shm",
        "chmod 0 a.dsk-shm",
        "sqlite3 a.dsk 'SELECT count(*) FROM activity' && [ ! -e a.dsk-wal ]",
    };

    shell_run(0, "mkdir killed");
    shell_finish(start_live("killed/a.dsk", ""), SIGKILL);
    shell_run(0, "pdu play killed/a.dsk --format csv >all");
    for (size_t i = 0; i < COUNT_OF(states); i++)
        for (int writable = 0; writable <= 1; writable++)
            shell_run(0,
                      "cp -r killed '%%?#' && cd '%%?#' && %s && chmod a-w * %s && ls >../before &&"
                      " %s pdu play a.dsk --format csv >../played && cmp ../all ../played &&"
                      " ls | cmp - ../before && chmod u+w . && rm -rf \"$PWD\"",
                      states[i], writable ? "" : ".", unprivileged());
    assert_contains(
        shell_run(2, "chmod 0 killed/a.dsk-wal && %s pdu play killed/a.dsk", unprivileged()).err,
        "a.dsk-wal may hold the newest records");
}

TEST(a_follower_of_a_killed_recording_sees_it_go_on)
{
    shell_finish(start_live("a.dsk", ""), SIGKILL);
    shell_run(0, "sqlite3 a.dsk 'SELECT count(*) FROM activity'");

    pid_t follower = shell_start("exec pdu play a.dsk --follow --format json >followed");

    shell_eventually("grep -q cpu1 followed");
    shell_run(0, LIVE " --for 5s --record a.dsk --append");
    shell_eventually("pdu play a.dsk --format json | cmp - followed");
    assert_int_equal(shell_finish(follower, SIGINT), 0);
}

TEST(a_long_query_does_not_hold_a_recorder_up)
{
    pid_t pdu = start_live("a.dsk", "");
    sqlite3 *query = begin_query("a.dsk");

    await_rows("a.dsk", 30);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "pdu play a.dsk --format csv | cmp - live");
    shell_run(0, LIVE " --for 1s --record a.dsk --append");
    sqlite3_close(query);
}

TEST(append_knows_a_query_for_what_it_is)
{
    shell_run(0, PATTERN " --for 1ms --record a.dsk && " PATTERN " --for 1ms --record w.dsk" SET);

    sqlite3 *lone = begin_query("a.dsk");
    sqlite3 *volume = begin_query("w.001.dsk");
    pid_t pdu = shell_start("exec pdu record test: w.dsk --append --volume-size 1GB");

    assert_contains(shell_run(2, PATTERN " --for 1ms --record a.dsk --append").err,
                    "a.dsk is locked by a query");
    shell_eventually("[ -e w.002.dsk-wal ]");
    sqlite3_close(lone);
    sqlite3_close(volume);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_contains(shell_run(2, "pdu play w.dsk >played && rm w.002.dsk && pdu play w.dsk").err,
                    "w.002.dsk is missing");
}

/* In the second program, time stands still while it waits for a line. */
TEST(a_paced_program_commits_as_it_goes)
{
    static const char *const programs[] = { "wait a & !a within 1h\n",
                                            "wait a & !a within 500ms\nlet line = input(\"\")\n" };

    shell_run(0, "mkfifo keys; { echo '$timescale 100ms $end $var wire 1 ! a $end $enddefinitions"
                 " $end'; seq 0 999 | awk '{ print \"#\" $1, $1 %% 2 \"!\" }'; } >a.vcd");
    shell_write_text("a.sig", "activity a --interval 100ms\n");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        shell_write_text("p.mp", programs[i]);

        pid_t pdu = shell_start("exec pdu run p.mp a.vcd --speed 1 --library a.sig --record a.dsk"
                                " <>keys");

        await_rows("a.dsk", 4);
        assert_int_equal(shell_finish(pdu, SIGKILL), 128 + SIGKILL);
        shell_run(0, "[ $(pdu play a.dsk --format csv | wc -l) -lt 500 ] && rm a.dsk*");
    }
}

TEST(it_commits_while_nobody_reads_its_output)
{
    shell_run(0, "mkfifo out");

    pid_t pdu = shell_start("exec " PATTERN " --for 1h --record a.dsk 1<>out");

    await_rows("a.dsk", 500);
    shell_finish(pdu, SIGKILL);
}

TEST(a_copy_without_the_log_has_all_but_the_last_seconds)
{
    pid_t pdu = start_live("a.dsk", "");

    shell_eventually("cp a.dsk copy.dsk && pdu play copy.dsk --format csv >played &&"
                     " [ $(wc -l <played) -gt 20 ]");
    shell_run(0, "[ $(($(wc -l <live) - $(wc -l <played))) -lt 100 ]");
    shell_finish(pdu, SIGKILL);
}

TEST(a_recording_that_is_taken_away_is_saved)
{
    static const struct {
        const char *harm, *news, *saved;
    } cases[] = {
        { "rm in/a.dsk", "in/a.dsk was deleted", "in/a.rescued.dsk" },
        { "rm in/*", "in/a.dsk was deleted", "in/a.rescued.dsk" },
        { "rm -r in", "in/a.dsk was deleted", "a.rescued.dsk" },
        { "mv in/a.dsk b.dsk", "in/a.dsk was moved to", "b.dsk" },
        { "mv in on", "in/a.dsk was moved to", "on/a.dsk" },
        { "rm in/a.dsk-wal", "in/a.dsk lost its log", "in/a.dsk" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_run(0, "rm -rf ./*; mkdir in");

        pid_t pdu = start_live("in/a.dsk", "");

        shell_run(0, "cp live before && %s", cases[i].harm);
        shell_eventually("[ -s said ]");
        assert_int_equal(shell_finish(pdu, 0), 2);
        assert_contains(shell_run(0, "cat said").out, cases[i].news);
        assert_contains(shell_run(0, "cat said").out, cases[i].saved);
        shell_run(0, "[ \"$(find . -name '*.dsk*')\" = ./%s ]", cases[i].saved);
        shell_run(0, "pdu play %s --format csv | head -n $(wc -l <before) | cmp - before",
                  cases[i].saved);
    }
}

TEST(a_recorder_leaves_its_successors_log_alone)
{
    pid_t first = start_live("a.dsk", "");

    kill(first, SIGSTOP);
    shell_run(0, "mv a.dsk b.dsk && mv live first");

    pid_t second = start_live("a.dsk", "");

    kill(first, SIGCONT);
    assert_int_equal(shell_finish(first, SIGINT), 2);
    shell_run(0, "pdu play a.dsk --format csv >before");
    shell_finish(second, SIGKILL);
    assert_files("a.dsk a.dsk-shm a.dsk-wal b.dsk\n");
    shell_run(0, "pdu play a.dsk --format csv | head -n $(wc -l <before) | cmp - before");
    shell_run(0, "[ $(pdu play b.dsk --format csv | wc -l) -gt 2 ]");
}

/* The first is a finished diskette; the others are in the log's mode, and one is its own past. */
TEST(a_log_that_is_not_the_files_own_is_neither_read_nor_folded_in)
{
    static const char *const others[] = { "finished.dsk", "logged.dsk", "earlier.dsk",
                                          "later.dsk" };

    shell_run(0, LIVE " --for 9s --record finished.dsk && cp finished.dsk logged.dsk &&" LIVE
                      " --for 1s --record earlier.dsk && cp earlier.dsk a.dsk &&" LIVE
                      " --for 50s --record a.dsk --append");

    pid_t pdu = shell_start("exec " LIVE " --record a.dsk --append >live");

    await_rows("a.dsk", 1025);
    shell_finish(pdu, SIGKILL);
    shell_run(0, "cp a.dsk later.dsk && cp a.dsk-wal later.dsk-wal && cp a.dsk-wal log &&" LIVE
                 " --for 50s --record later.dsk --append && for f in logged earlier later; do"
                 " sqlite3 $f.dsk 'PRAGMA journal_mode = WAL'; done");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        shell_run(0,
                  "cp %s a.dsk && pdu play %s --format csv >wanted && "
                  "pdu play a.dsk --format csv >played && cmp wanted played",
                  others[i], others[i]);
        assert_contains(shell_run(2, LIVE " --for 1s --record a.dsk --append").err,
                        "a.dsk-wal is the log of another diskette");
        shell_run(0, "cmp a.dsk %s && cmp a.dsk-wal log", others[i]);
    }
}

TEST(nothing_is_removed_for_being_named_as_a_log)
{
    static const char *const names[] = { "c.dsk-wal", "c.dsk-shm", "c.dsk-journal" };
    static const char *const ways[] = { "", "--append", "--force" };

    shell_write_text("x.vcd",
                     "$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end #0 1! #5\n");
    for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(ways); i++) {
        const char *name = names[i / COUNT_OF(ways)];
        const char *way = ways[i % COUNT_OF(ways)];

        shell_run(0, "rm -f c.*; { [ -z '%s' ] || pdu record x.vcd c.dsk; } && cp x.vcd %s", way,
                  name);
        assert_contains(shell_run(2, "pdu record x.vcd c.dsk %s", way).err, "is in the way");
        shell_run(0, "{ [ -z '%s' ] || pdu play c.dsk; } && cmp x.vcd %s", way, name);
    }
}

TEST(a_recording_that_is_overwritten_is_saved)
{
    static const char *const others[] = { "/dev/null", "other.dsk", "earlier.dsk" };

    shell_run(0, LIVE
              " --for 50s --record other.dsk && sqlite3 other.dsk 'PRAGMA journal_mode = WAL'");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        pid_t pdu = start_live("a.dsk", "");

        shell_eventually("cp a.dsk earlier.dsk && pdu play earlier.dsk");
        shell_eventually("! cmp a.dsk earlier.dsk");
        kill(pdu, SIGSTOP);
        shell_run(0, "cp live before && cp %s a.dsk", others[i]);
        kill(pdu, SIGCONT);
        shell_eventually("[ -s said ]");
        assert_int_equal(shell_finish(pdu, 0), 2);
        assert_contains(shell_run(0, "cat said").out,
                        "overwritten while it was being recorded: all");
        shell_run(0,
                  "pdu play a.rescued.dsk --format csv | head -n $(wc -l <before) | cmp - before");
        shell_run(0, "[ ! -e a.dsk-wal ] && cmp a.dsk %s && rm a.*", others[i]);
    }
}

/* Of more than it keeps in memory, the newest are saved, and none of the other diskette's. */
TEST(an_overwritten_recording_takes_nothing_from_the_newcomer)
{
    shell_run(
        0, "pdu activity test: 'count[?]' --interval 200us --for 10s --record other.dsk &&" PATTERN
           " --for 5s --record old.dsk >/dev/null");

    /* Just after the log has been folded into the file, there is nothing to save. */
    for (int tries = 0; tries < 12 && shell_run(-1, "test -e a.rescued.dsk").status != 0; tries++) {
        shell_run(0, "rm -f a.dsk* && cp old.dsk a.dsk");

        pid_t pdu =
            shell_start("exec " PATTERN " --record a.dsk --append --for 1h >/dev/null 2>said");

        shell_eventually("[ $(sqlite3 -readonly a.dsk 'SELECT entries FROM volume') -gt 50000 ]");
        shell_run(0, "cp other.dsk a.dsk");
        assert_int_equal(shell_finish(pdu, 0), 2);
    }
    assert_contains(shell_run(0, "cat said").out, "entries, the newest, are in");
    shell_run(0, "pdu play a.rescued.dsk --type gap && [ $(sqlite3 a.rescued.dsk"
                 " 'SELECT DISTINCT length FROM entries WHERE kind = 1') = 100 ]");
}

/* Readers need no room, so the new diskette can be known for ours, and removed. */
TEST(force_gives_the_name_back_on_a_full_disk)
{
    shell_write_text("full.sh",
                     "mount -t tmpfs -o size=600k none disk && cd disk || exit\n"
                     "for free in 20 40 60 80; do\n"
                     "  rm -f ./*; " PATTERN " --for 1ms --record a.dsk >../live; cp a.dsk ../old\n"
                     "  head -c ${free}k /dev/zero >room; cat /dev/zero >fill; rm room\n"
                     "  " PATTERN " --for 1s --record a.dsk --force >../live && exit 1\n"
                     "  cmp a.dsk ../old && [ \"$(echo a.*)\" = a.dsk ] || exit\n"
                     "done\n");
    shell_finish(start_live("a.dsk", ""), SIGKILL);
    shell_run(0, ": >a.dsk-shm; (ulimit -f 8; pdu play a.dsk --format csv) | grep -q cpu1");
    if (shell_run(-1, "mkdir disk && unshare -rm mount -t tmpfs none disk").status != 0)
        skip();
    shell_run(0, "unshare -rm sh full.sh");
}

TEST(it_is_written_in_the_newest_format)
{
    shell_run(0, PATTERN " --for 1ms --record a.dsk");
    assert_string_equal(
        shell_run(0, "sqlite3 a.dsk 'PRAGMA user_version; SELECT * FROM sensor'").out, "3\n");
}

TEST(old_formats_are_read_in_place_and_migrated_by_append)
{
    static const struct {
        const char *name, *append;
    } olds[] = {
        { "version-1", "pdu record sim:mm1 version-1.dsk --for 1s" },
        { "version-1-set", PATTERN " --for 100ms --record version-1-set.dsk" SET },
    };

    for (size_t i = 0; i < COUNT_OF(olds); i++) {
        const char *name = olds[i].name;

        shell_run(0,
                  "rm -f ./*; cp \"$ROOT\"/tests/fixtures/%s.*dsk . && cksum *.dsk >sums &&"
                  " pdu play %s.dsk --format json >before && cksum *.dsk* | cmp - sums",
                  name, name);
        shell_run(0,
                  "%s --append && pdu play %s.dsk --format json >after &&"
                  " head -n $(wc -l <before) after | cmp - before && ! cmp before after",
                  olds[i].append, name);
        assert_string_equal(shell_run(0, "sqlite3 $(ls *.dsk | head -n 2 | tail -n 1) 'PRAGMA "
                                         "user_version; SELECT * FROM sensor LIMIT 0'")
                                .out,
                            "3\n");
    }
    assert_string_equal(shell_run(0, "grep -c '\"activity\"' before").out, "4800\n");
    assert_contains(shell_run(2, "rm *.00[3-9].dsk; pdu play version-1-set.dsk").err,
                    "version-1-set.003.dsk is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_name_alone_makes_no_file_a_volume, start_clean),
        cmocka_unit_test_setup(a_set_is_replaced_kept_and_played_without_its_neighbours,
                               start_clean),
        cmocka_unit_test_setup(force_keeps_the_old_one_until_the_new_is_safe, start_clean),
        cmocka_unit_test_setup(a_run_that_fails_replaces_nothing, start_clean),
        cmocka_unit_test_setup(an_endless_recording_lets_the_old_one_go, start_clean),
        cmocka_unit_test_setup(every_reader_misses_the_newest_volume, start_clean),
        cmocka_unit_test_setup(whoever_can_read_it_can_play_it, start_clean),
        cmocka_unit_test_setup(a_follower_of_a_killed_recording_sees_it_go_on, start_clean),
        cmocka_unit_test_setup(a_long_query_does_not_hold_a_recorder_up, start_clean),
        cmocka_unit_test_setup(append_knows_a_query_for_what_it_is, start_clean),
        cmocka_unit_test_setup(a_paced_program_commits_as_it_goes, start_clean),
        cmocka_unit_test_setup(it_commits_while_nobody_reads_its_output, start_clean),
        cmocka_unit_test_setup(a_copy_without_the_log_has_all_but_the_last_seconds, start_clean),
        cmocka_unit_test_setup(a_recording_that_is_taken_away_is_saved, start_clean),
        cmocka_unit_test_setup(a_recorder_leaves_its_successors_log_alone, start_clean),
        cmocka_unit_test_setup(a_log_that_is_not_the_files_own_is_neither_read_nor_folded_in,
                               start_clean),
        cmocka_unit_test_setup(nothing_is_removed_for_being_named_as_a_log, start_clean),
        cmocka_unit_test_setup(a_recording_that_is_overwritten_is_saved, start_clean),
        cmocka_unit_test_setup(an_overwritten_recording_takes_nothing_from_the_newcomer,
                               start_clean),
        cmocka_unit_test_setup(force_gives_the_name_back_on_a_full_disk, start_clean),
        cmocka_unit_test_setup(it_is_written_in_the_newest_format, start_clean),
        cmocka_unit_test_setup(old_formats_are_read_in_place_and_migrated_by_append, start_clean),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
