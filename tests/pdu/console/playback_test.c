/* Recording, playing and managing diskettes in the console. */
#include <signal.h>

#include "pdu/console/orders/diskette_orders.h"
#include "pdu/diskette/diskette.h"
#include "pdu/diskette/recorder.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define RIG "rig.vcd --library rig.sig"

static int start_clean(void **state)
{
    (void)state;
    shell_run(0, "rm -f *.dsk");
    desk_write_rig();
    return 0;
}

static const char *screen_of(struct desk *desk)
{
    desk_settle(desk);
    return desk_screen(desk, 80, 24, false);
}

/* Plays the rig's diskette, paused at its first results. */
static struct desk *open_recorded(void)
{
    struct desk *desk = desk_open(RIG);

    desk_settle(desk);
    desk_type(desk, "r");
    desk_settle(desk);
    screen_show(desk->screen, FRAME_PLAYBACK);
    orders_obey_screen(desk);
    desk_type(desk, "\n ");
    assert_non_null(desk->player);
    return desk;
}

static uint64_t cursor_of(const struct desk *desk)
{
    return screen_model(desk->screen)->status.cursor;
}

TEST(what_r_records_is_what_the_command_measures)
{
    desk_close(open_recorded());
    shell_run(0, "pdu play probetop-1.dsk --format csv --type spectrum | cut -d, -f3- >played && "
                 "pdu spectrum " RIG " rig.req --to rig.ack --bin 10us --interval 10ms --format "
                 "csv | cut -d, -f3- | cmp - played");
    assert_string_equal(shell_run(0, "wc -l <played").out, "63\n");
}

TEST(a_diskette_shows_the_pictures_that_were_seen_live)
{
    struct desk *desk = open_recorded();
    char *played[DISPLAY_KINDS];

    desk_type(desk, "w3v1b");
    for (enum frame_id frame = FRAME_ACTIVITY; frame <= FRAME_WORDMAP; frame++) {
        screen_show(desk->screen, frame);
        desk->screen->views[frame].whole_run = true;
        played[frame] = memory_text(strchr(screen_of(desk), '\n'));
        *strstr(played[frame], "\n Space") = '\0';
    }
    screen_show(desk->screen, FRAME_PLAYBACK);
    desk_type(desk, "e");
    for (enum frame_id frame = FRAME_ACTIVITY; frame <= FRAME_WORDMAP; frame++) {
        screen_show(desk->screen, frame);
        desk->screen->views[frame].whole_run = true;
        assert_contains(screen_of(desk), played[frame]);
        free(played[frame]);
    }
    desk_close(desk);
}

TEST(it_steps_seeks_and_searches)
{
    struct desk *desk = open_recorded();

    desk_type(desk, "g200ms\n");
    assert_int_equal(cursor_of(desk), 200000);
    desk_type(desk, "←");
    assert_int_equal(cursor_of(desk), 190000);
    desk_type(desk, "→→");
    assert_int_equal(cursor_of(desk), 210000);
    desk_type(desk, "g00:00:00.3\n");
    assert_int_equal(cursor_of(desk), 300000);
    desk_type(desk, "⇱/rig.dma > 90%\n");
    assert_int_equal(cursor_of(desk), 70000);
    desk_type(desk, "nnN");
    assert_int_equal(cursor_of(desk), 80000);
    desk_type(desk, "frig.req max\n");
    assert_int_equal(cursor_of(desk), 260000);
    assert_true(reading_spectrum(screen_reading(desk->screen, DISPLAY_SPECTRUM), 0)->max > 900);
    desk_type(desk, "/rig.error pulses > 1\n");
    assert_contains(screen_of(desk), "no match");
    assert_int_equal(cursor_of(desk), 260000);
    desk_close(desk);
}

TEST(only_the_look_of_a_played_display_can_change)
{
    struct desk *desk = open_recorded();

    desk_type(desk, "⇲4x");
    assert_contains(screen_of(desk), "log axis");
    desk_type(desk, "<");
    assert_contains(screen_of(desk), "results, not wires");
    desk_type(desk, "s↓\n");
    assert_contains(screen_of(desk), "e ejects it");
    desk_close(desk);
}

TEST(kept_frames_and_alerts_are_found)
{
    struct desk *desk = desk_open(RIG);
    struct error err;

    desk_settle(desk);
    desk_type(desk, "4k");
    recorder_alert(desk->session.recorder, desk->session.station.model->status.cursor,
                   "too \033[1mlate");
    assert_true(session_finish(&desk->session, &err));
    assert_true(orders_obey(desk, "play probetop-1.dsk", &err));
    assert_contains(screen_of(desk), "timed 3,000");
    assert_contains(screen_of(desk), "ms: too \ufffd[1mlate");
    desk_close(desk);
}

TEST(utility_labels_and_protects_and_nothing_is_overwritten)
{
    struct desk *desk = open_recorded();
    struct error err;

    desk_type(desk, "e");
    screen_show(desk->screen, FRAME_UTILITY);
    desk_type(desk, "dlbench 3\nw");
    assert_contains(screen_of(desk), "bench 3");
    assert_contains(screen_of(desk), "safe");
    desk_type(desk, "lother\n");
    assert_contains(screen_of(desk), "protected");
    shell_run(0, "cp probetop-1.dsk before");
    assert_false(orders_obey(desk, "record probetop-1.dsk", &err));
    assert_contains(err.text, ":record FILE");
    shell_run(0, "cmp probetop-1.dsk before");
    desk_close(desk);
}

TEST(utility_sums_up_a_set_and_protects_all_of_it)
{
    struct desk *desk = desk_open(RIG);
    const struct station *station = &desk->session.station;
    struct error err;
    uint64_t size = 0;

    shell_run(0, "pdu record sim:mm1 set.dsk --for 200s --volume-size 100kB");
    assert_true(orders_obey(desk, "label set.dsk week", &err));
    assert_true(orders_obey(desk, "protect set.dsk", &err));
    assert_true(station->diskette_list.count > 2);
    assert_string_equal(station->diskette_list.items[0].path, "set.dsk");
    assert_string_equal(station->diskette_list.items[0].length.text, "200 s");
    for (size_t i = 1; i < station->diskette_list.count; i++) {
        assert_string_equal(station->diskette_list.items[i].label, "week");
        assert_true(station->diskette_list.items[i].protected);
        size += station->diskette_list.items[i].size;
    }
    assert_int_equal(station->diskette_list.items[0].size, size);
    desk_close(desk);
}

TEST(utility_takes_no_recording_for_a_volume_by_its_name)
{
    struct desk *desk = desk_open(RIG);
    struct error err;

    shell_run(0, "pdu record sim:mm1 set.dsk --for 1s --volume-size 100kB && pdu record " RIG
                 " set.2024.dsk && stat -c %%a set.2024.dsk >mode && cksum set.2024.dsk >sum");
    assert_true(orders_obey(desk, "label set.dsk week", &err));
    assert_true(orders_obey(desk, "protect set.dsk", &err));
    shell_run(0, "stat -c %%a set.2024.dsk | cmp - mode && cksum set.2024.dsk | cmp - sum");
    assert_string_equal(desk->session.station.diskette_list.items[0].path, "set.dsk");
    assert_string_equal(desk->session.station.diskette_list.items[0].source, "sim:mm1");
    desk_close(desk);
}

TEST(a_source_that_fails_at_once_replaces_nothing)
{
    shell_run(0, "pdu record " RIG " kept.dsk && cp kept.dsk old");
    shell_write_text("bad.vcd", "$timescale 1s $end $var wire 1 ! a $end #5 0!\n#4 1!\n#6\n");
    window_open(200, 24, "pdu bad.vcd --record kept.dsk --force");
    window_await("FAILED");
    window_press("q", "status 2");
    shell_run(0, "cmp kept.dsk old && [ ! -e kept.replaced.dsk ]");
}

TEST(what_is_gone_is_not_called_complete)
{
    shell_run(0, "pdu record sim:mm1 set.dsk --for 200s --volume-size 100kB &&"
                 " rm $(ls set.*.dsk | tail -n 1)");
    window_open(200, 24,
                "pdu sim:mm1 --record gone.dsk --library gone.sig; echo recorder $?;"
                " read line; pdu play set.dsk");
    window_await("RECORDING");
    shell_run(0, "rm gone.dsk");
    window_await("gone.dsk was deleted");
    window_press("q", "recorder 2");
    shell_run(0, "pdu play gone.rescued.dsk");
    window_press("Enter", "DAMAGED");
    window_press("q", "status 2");
    assert_contains(window_screen(), ".dsk is missing");
}

TEST(following_takes_in_the_header_though_nothing_was_added)
{
    struct desk *desk = desk_open(RIG " --follow");
    struct error err;

    shell_run(0, "pdu record " RIG " idle.dsk --label before");
    assert_true(orders_obey(desk, "play idle.dsk", &err));
    assert_true(
        diskette_set_label("idle.dsk", "a label that is too long for the old one's place", &err));
    desk_settle(desk);
    player_step(desk->player, &desk->session.changed);
    assert_contains(desk->session.station.playback.label, "too long");
    assert_string_equal(desk->session.station.playback.source, "rig.vcd");
    desk_close(desk);
}

TEST(a_replay_is_not_recorded_behind_a_kept_frame)
{
    struct desk *desk = desk_open(RIG);

    desk_settle(desk);
    desk_type(desk, "kr");
    desk_settle(desk);
    desk_close(desk);
    assert_contains(shell_run(0, "pdu play probetop-1.dsk --format json").out, "\"frame\"");
    shell_run(0, "pdu activity probetop-2.dsk --for 20ms");
}

TEST(while_recording_meanings_stay_and_r_stops_it_in_playback_too)
{
    struct desk *desk = desk_open(RIG);
    struct error err;

    shell_run(0, "pdu record " RIG " other.dsk");
    desk_type(desk, "r");
    assert_false(orders_obey(desk, "redefine waiting rig.req", &err));
    assert_contains(err.text, "another definition of waiting");
    assert_true(orders_obey(desk, "redefine page rig.pc[15:8]", &err));
    assert_true(orders_obey(desk, "play other.dsk", &err));
    assert_true(desk->session.station.recording);
    desk_type(desk, "r");
    assert_false(desk->session.station.recording);
    assert_false(orders_obey(desk, "record", &err));
    assert_contains(err.text, "needs wires");
    desk_close(desk);
}

TEST(quitting_completes_the_recording)
{
    window_open(80, 24,
                "pdu sim:mm1 --interval 1h --record run.dsk --library none.sig; pdu play run.dsk");
    window_await("RECORDING");
    window_await_absence("00:00:00");
    window_press("k", "Kept on run.dsk");
    window_press("q", "PLAYBACK");
    window_press("m 1 4 Home K", "Kept at");
    window_press("1", "busy");
    window_press("c", "Utility opens a source");
    window_press("q", "status 0");
    assert_contains(shell_run(0, "pdu play run.dsk --format json").out, "\"type\":\"activity\"");
}

TEST(changing_a_display_keeps_the_interval_under_way)
{
    window_open(80, 24, "pdu sim:mm1 --interval 1h --record changed.dsk --library changed.sig");
    window_await("RECORDING");
    window_await_absence("00:00:00");
    window_press(": 'interval 2h' Enter", "every 7200s");
    window_press("q", "status 0");
    assert_string_equal(shell_run(0, "sqlite3 changed.dsk \"SELECT DISTINCT min(start), "
                                     "max(start) = min(start + length) FROM activity "
                                     "WHERE signal = 'server.busy'\"")
                            .out,
                        "0.0|1\n");
}

TEST(a_diskette_waits_for_the_alerts_of_rules_that_are_behind)
{
    window_open(80, 24, "pdu sim:mm1 --for 1h --interval 10s --record behind.dsk");
    window_await("RECORDING");
    window_do("send-keys : 'on job.arrive do let n = 1 end' Enter "
              ": 'every 7min do alert 1 end' Enter : 'speed max' Enter");
    window_await_absence("RECORDING");
    window_press("q", "status 0");
    assert_string_equal(shell_run(0, "sqlite3 behind.dsk 'SELECT count(*) FROM alert'").out, "8\n");
}

TEST(a_replay_is_not_recorded_while_a_program_keeps_the_diskette_open)
{
    shell_write_text("ask.mp", "input(\"go on?\")\n");
    window_open(80, 24,
                "pdu sim:mm1 --for 1h --interval 1h --record once.dsk --program ask.mp "
                "--library once.sig");
    window_await("RECORDING");
    window_press("g", "go on?");
    window_press(": 'speed max' Enter", "ENDED");
    window_do("send-keys : 'spectrum server.busy' Enter");
    window_await_absence("RECORDING");
    window_press("q", "status 0");
    assert_string_equal(shell_run(0, "sqlite3 once.dsk 'SELECT DISTINCT count(*) FROM activity "
                                     "GROUP BY display, signal, start'")
                            .out,
                        "1\n");
}

TEST(a_restricted_console_follows_only_the_diskette_that_it_was_given)
{
    pid_t dcu = shell_start("exec dcu --listen link sim:dualcpu 2>dcu.log");

    shell_eventually("pdu probes dcu:link");

    pid_t recorder = shell_start(
        "exec pdu activity dcu:link ch21.busy --interval 100ms --record week.dsk >recorder.log");

    shell_eventually("pdu play week.dsk --format json | grep -q ch21 && pdu record " RIG
                     " other.dsk --force");
    window_open(80, 24, "pdu --restricted dcu:link --diskette week.dsk --follow --frame playback");
    window_await("week.dsk");
    assert_null(strstr(window_screen(), "other.dsk"));
    window_press("o other.dsk Enter", "--restricted");
    window_press("Escape Enter", "following at");

    char *before = memory_text(strstr(window_screen(), "following at"));

    *strchr(before, '\n') = '\0';
    window_await_absence(before);
    window_press("e 1 r", "--restricted");
    window_close(NULL);
    assert_int_equal(shell_finish(recorder, SIGTERM), 0);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    free(before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(what_r_records_is_what_the_command_measures, start_clean),
        cmocka_unit_test_setup(a_diskette_shows_the_pictures_that_were_seen_live, start_clean),
        cmocka_unit_test_setup(it_steps_seeks_and_searches, start_clean),
        cmocka_unit_test_setup(only_the_look_of_a_played_display_can_change, start_clean),
        cmocka_unit_test_setup(kept_frames_and_alerts_are_found, start_clean),
        cmocka_unit_test_setup(utility_labels_and_protects_and_nothing_is_overwritten, start_clean),
        cmocka_unit_test_setup(utility_sums_up_a_set_and_protects_all_of_it, start_clean),
        cmocka_unit_test_setup(utility_takes_no_recording_for_a_volume_by_its_name, start_clean),
        cmocka_unit_test_setup_teardown(a_source_that_fails_at_once_replaces_nothing, start_clean,
                                        window_close),
        cmocka_unit_test_setup_teardown(what_is_gone_is_not_called_complete, start_clean,
                                        window_close),
        cmocka_unit_test_setup(following_takes_in_the_header_though_nothing_was_added, start_clean),
        cmocka_unit_test_setup(a_replay_is_not_recorded_behind_a_kept_frame, start_clean),
        cmocka_unit_test_setup(while_recording_meanings_stay_and_r_stops_it_in_playback_too,
                               start_clean),
        cmocka_unit_test_setup_teardown(quitting_completes_the_recording, start_clean,
                                        window_close),
        cmocka_unit_test_setup_teardown(a_diskette_waits_for_the_alerts_of_rules_that_are_behind,
                                        start_clean, window_close),
        cmocka_unit_test_setup_teardown(
            a_replay_is_not_recorded_while_a_program_keeps_the_diskette_open, start_clean,
            window_close),
        cmocka_unit_test_setup_teardown(changing_a_display_keeps_the_interval_under_way,
                                        start_clean, window_close),
        cmocka_unit_test_setup_teardown(
            a_restricted_console_follows_only_the_diskette_that_it_was_given, start_clean,
            window_close),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
