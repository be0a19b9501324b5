/*
 * Every frame, compared whole with a file in screens/: at 80x24, the same in ASCII, and at 132x43.
 * After a change that is meant, run with PROBETOP_NEW_SCREENS=1, and read the difference in git.
 */
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

struct scene {
    const char *name, *frame, *keys;
    const char *source; /* NULL for the rig */
};

static struct scene scenes[] = {
    { "activity", "activity", "w", NULL },
    { "activity-pulses", "activity", "v→→", NULL },
    { "history", "history", "w", NULL },
    { "history-cursor", "history", "f", NULL },
    { "state", "state", "v↑↑", NULL },
    { "spectrum", "spectrum", "→→→→→", NULL },
    { "spectrum-log", "spectrum", "xyy", NULL },
    { "wordmap", "wordmap", "→→", NULL },
    { "wordmap-wide", "wordmap", "n<<<", NULL },
    { "activity-setup", "activity-setup", "→↓", NULL },
    { "history-setup", "history-setup", "↓↓↓\n5\n", NULL },
    { "state-setup", "state-setup", "↓", NULL },
    { "spectrum-setup", "spectrum-setup", "", NULL },
    { "wordmap-setup", "spectrum-setup", "\n", NULL },
    { "probes", "probes", "↓igranted\n", NULL },
    { "panel", "panel", "\nslow↓↓\nfilter(waiting, 100us) & rig.dma", NULL },
    { "panel-table", "panel", "↓\n↓\nrig.req↓\nrig.dma↓↓↓→→→ ", NULL },
    { "panel-sequence", "panel", "↓\n\n↓\nrig.cpu↓\nrig.req↓\nrig.ack↓↓↓\n150us\n", NULL },
    { "library", "library", "", NULL },
    { "utility", "utility", "↓↓↓", NULL },
    { "playback", "playback", "orig.dsk\ng300ms\n", NULL },
    { "diagnostics", "diagnostics", "↓↓i", NULL },
    { "program", "program",
      "\n# The slowest answers.\nloop\n  wait rig.req\n  if not wait rig.ack within 180us then\n   "
      " print \"slow at {now}\"\n  end\nend\033g",
      NULL },
    { "program-empty", "program", "", NULL },
    { "program-error", "program", "\nlet n = 0\nwait rig.rq\nprint n\033g", NULL },
    { "help", "history", "?", NULL },
    { "menu", "activity", "m↓", NULL },
    { "overview", "activity", "", "test:board --for 2s" },
    { "overview-sorted", "activity", ">>>>⇱", "test:board --for 2s" },
    { "overview-design", "activity", "", "rig.vcd" },
    { "overview-help", "activity", "?", "test:board --for 2s" },
    { "overview-played", "playback", "orig.dsk\n1", NULL },
    { "bus-setup", "spectrum-setup", "↓→↓↓\n←↓↓↓↓→↓\n", "test:board --for 2s" },
};

static void matches_its_screens(void **state)
{
    static const struct {
        int width, height;
        bool ascii;
    } forms[] = { { 80, 24, false }, { 80, 24, true }, { 132, 43, false } };
    const struct scene *scene = *state;
    char *path = memory_format("%s/tests/frames/screens/%s.txt", getenv("ROOT"), scene->name);
    struct buffer text = { 0 };

    desk_write_rig();
    shell_run(
        0,
        "pdu record rig.vcd rig.dsk --library rig.sig --interval 10ms --label 'Bench 3' --force");

    struct desk *desk = desk_open(scene->source ? scene->source : "rig.vcd --library rig.sig");

    desk_settle(desk);
    screen_show(desk->screen, frame_find(scene->frame));
    desk_screen(desk, 80, 24, false);
    desk_type(desk, scene->keys);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        desk_screen(desk, forms[i].width, forms[i].height, false);
        desk_settle(desk);
        buffer_printf(&text, "%s%s", i ? "\n" : "",
                      desk_screen(desk, forms[i].width, forms[i].height, forms[i].ascii));
    }
    desk_close(desk);
    shell_write_text("got.txt", buffer_text(&text));
    shell_run(0, getenv("PROBETOP_NEW_SCREENS") ? "cp got.txt '%s'" : "diff '%s' got.txt", path);
    buffer_free(&text);
    free(path);
}

TEST(every_frame_has_a_scene_and_help_for_its_keys)
{
    for (size_t frame = 0; frame < FRAMES; frame++) {
        const struct frame_class *class = frame_table[frame];
        size_t found = 0;

        for (size_t i = 0; i < COUNT_OF(scenes); i++)
            found += strcmp(scenes[i].frame, class->name) == 0;
        REQUIRE(found > 0 && class->render && class->act && *class->about, "%s is not complete",
                class->name);
        for (const struct binding *key = class->keys; key->first != ACTION_NONE; key++) {
            assert_true(!key->label || key->help);
            assert_int_equal(bindings_find(class->keys, key->keys[0]), key->first);
            assert_true(bindings_find(screen_keys, key->keys[0]) == ACTION_NONE ||
                        key->keys[0] == 't' || key->keys[0] == ' ');
        }
    }
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(scenes) + 1] = { cmocka_unit_test(
        every_frame_has_a_scene_and_help_for_its_keys) };

    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        tests[i + 1] = (struct CMUnitTest){ .name = scenes[i].name,
                                            .test_func = matches_its_screens,
                                            .initial_state = &scenes[i] };
    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
