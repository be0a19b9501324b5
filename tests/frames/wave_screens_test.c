/*
 * The waveform after scripted keys and clicks, compared whole with a file in screens/wave/. After a
 * change that is meant, run with PROBETOP_NEW_SCREENS=1, and read the difference in git.
 */
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RIG "rig.vcd --library rig.sig"
#define BOARD "board.vcd --library board.sig"

struct scene {
    const char *name, *source;
    const char *order; /* or NULL */
    const char *keys;
    const char *clicked; /* then; or NULL */
};

static struct scene scenes[] = {
    { "first", RIG, NULL, "3", NULL },
    { "worst", RIG, NULL, "4\n", NULL },
    { "next-worst", RIG, NULL, "4\n]]", NULL },
    { "peak", RIG, NULL, "2\n", NULL },
    { "markers", RIG, "wave rig.req rig.ack rig.op rig.pc", "/rig.ack\n\nNannb", NULL },
    { "one-tick", RIG, "wave rig.req rig.ack --at 132us --span 4us", "++", NULL },
    { "plot", RIG, "wave rig.op rig.pc 'signed(rig.op)' --span 8ms", "↓y", NULL },
    { "clicked", RIG, "wave rig.req rig.ack --span 1ms", "", "┌" },
    { "help", RIG, NULL, "3?", NULL },
    { "buses", BOARD, NULL, "3", NULL },
    { "error", BOARD, "wave eeprom SCL SDA", "x\n", NULL },
    { "unknown", "unknown.vcd", "wave a state --names '0:idle 1:busy'", "↓n", NULL },
};

static int set_up(void **state)
{
    int failure = shell_set_up(state);

    desk_write_rig();
    shell_run(0, "pdu capture test:board board.vcd SCK MOSI MISO CS SCL SDA TX --for 1500ms");
    shell_write_text("board.sig", "bus eeprom = i2c(SCL, SDA)\n");
    shell_write_text("unknown.vcd",
                     "$timescale 1us $end $var wire 1 a a $end $var wire 2 s state [1:0] $end\n"
                     "$enddefinitions $end #0 xa bxx s #100 0a #200 b0 s #300 1a #400 b1 s\n"
                     "#500 xa #501 1a #600 b11 s #700 0a #701 1a #1000\n");
    return failure;
}

static void matches_its_screens(void **state)
{
    const struct scene *scene = *state;
    struct desk *desk = desk_open(scene->source);
    struct buffer text = { 0 };
    struct error err;

    desk_settle(desk);
    REQUIRE(!scene->order || orders_obey(desk, scene->order, &err), "%s", err.text);
    desk_look(desk, 80, 24, false);
    desk_type(desk, scene->keys);
    if (scene->clicked)
        desk_point(desk, PRESS_CLICK, scene->clicked);
    buffer_printf(&text, "%s\n", desk_look(desk, 80, 24, false));
    buffer_printf(&text, "%s\n", desk_look(desk, 80, 24, true));
    buffer_add_text(&text, desk_look(desk, 132, 43, false));
    desk_close(desk);
    shell_write_text("got.txt", buffer_text(&text));
    shell_run(0, "%s \"$ROOT/tests/frames/screens/wave/%s.txt\"",
              getenv("PROBETOP_NEW_SCREENS") ? "cp got.txt" : "diff got.txt", scene->name);
    buffer_free(&text);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(scenes)];

    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        tests[i] = (struct CMUnitTest){ .name = scenes[i].name,
                                        .test_func = matches_its_screens,
                                        .initial_state = &scenes[i] };
    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
