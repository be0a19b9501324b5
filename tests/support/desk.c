#include "tests/support/desk.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/diskette_orders.h"
#include "pdu/console/orders/hosting.h"
#include "pdu/console/orders/transcript.h"
#include "pdu/console/orders/wave_orders.h"
#include "pdu/console/session/library_sync.h"
#include "pdu/console/session/preview.h"
#include "pdu/measure/wires/selftest.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

struct owned_desk {
    struct desk desk;
    word_list words;
    struct invocation call;
};

static void add_vector(struct buffer *vcd, uint64_t value, unsigned width, char code)
{
    buffer_add_text(vcd, "b");
    while (width-- > 0)
        buffer_add_text(vcd, value >> width & 1 ? "1" : "0");
    buffer_printf(vcd, " %c\n", code);
}

void desk_write_rig(void)
{
    struct buffer vcd = { 0 };
    uint64_t time = 0;

    buffer_add_text(&vcd, "$timescale 1us $end $scope module rig $end\n"
                          "$var wire 1 r req $end $var wire 1 a ack $end $var wire 1 c cpu $end\n"
                          "$var wire 1 d dma $end $var wire 1 e error $end\n"
                          "$var wire 4 o op [3:0] $end $var wire 16 p pc [15:0] $end\n"
                          "$upscope $end $enddefinitions $end\n#0 0r 0a 0c 0d 0e b0 o b0 p\n");
    for (uint64_t i = 0; i < 3000; i++) {
        uint64_t noise = text_hash(&i, sizeof i);
        uint64_t wait = 20 + noise % 40 + (noise >> 8) % 40 + (i / 300 % 3 == 1 ? 90 : 0) +
                        (i == 1234 ? 900 : 0);

        buffer_printf(&vcd, "#%" PRIu64 " 1c %dd\n", time += 30, i / 300 % 3 == 1);
        add_vector(&vcd, (noise >> 16) % 16 & (noise >> 24 | 9), 4, 'o');
        add_vector(&vcd, 0x8000 + 4 * ((noise >> 32) % 8 * ((noise >> 40) % 9)), 16, 'p');
        buffer_printf(&vcd, "#%" PRIu64 " 0c 1r\n", time += 60 + (noise >> 48) % 50);
        buffer_printf(&vcd, "#%" PRIu64 " 1a %de\n", time += wait, i == 1234);
        buffer_printf(&vcd, "#%" PRIu64 " 0r 0a 0e\n", time += 5);
    }
    shell_write("rig.vcd", vcd.bytes, vcd.size);
    shell_write_text("rig.sig",
                     "# The test rig\n"
                     "signal waiting = rig.req & !rig.ack  # for the bus\n"
                     "signal blocked = waiting & rig.dma\n"
                     "word page = rig.pc[15:6]\n"
                     "signal absent = no.such.probe\n\n"
                     "activity rig.cpu rig.dma rig.req waiting blocked rig.error\n"
                     "history waiting rig.dma\n"
                     "state rig.op rig.pc rig.cpu rig.dma rig.error --trigger rig.ack --count 2\n"
                     "spectrum rig.req --to rig.ack --bin 10us\n"
                     "wordmap rig.op --on rig.req\n"
                     "wordmap rig.pc --on rig.req --title 'Hot addresses'\n");
    buffer_free(&vcd);
}

static void say_note(void *context, const char *text)
{
    screen_say(((struct desk *)context)->screen, ROLE_WARNING, "%s", text);
}

struct desk *desk_open(const char *line)
{
    struct owned_desk *bench = NEW(struct owned_desk);
    struct desk *desk = &bench->desk;
    char flat_out[] = "max";
    struct error err;

    signal(SIGPIPE, SIG_IGN);
    REQUIRE(words_split(line, &bench->words, &err) &&
                options_parse(bench->words.items, bench->words.count, &bench->call, &err),
            "%s", err.text);
    desk->screen = screen_new(&desk->session.station);
    desk->session.call = &bench->call;
    desk->session.notes = (struct notes){ say_note, desk };
    desk->session.alert = transcript_alert;
    desk->session.station.restricted = bench->call.options[OPTION_RESTRICTED] != NULL;
    REQUIRE(session_open(&desk->session,
                         (char *[SETTINGS]){
                             [SETTING_SOURCE] = bench->words.items[0], [SETTING_SPEED] = flat_out },
                         &err),
            "%s", err.text);
    screen_show(desk->screen, FRAME_ACTIVITY);
    return desk;
}

void desk_close(struct desk *desk)
{
    struct owned_desk *bench = (struct owned_desk *)desk;

    desk_end_export(desk);
    hosting_free(desk);
    desk_eject(desk);
    desk_clear_diskette_list(desk);
    session_close(&desk->session);
    screen_free(desk->screen);
    words_free(&bench->call.arguments);
    words_free(&bench->words);
    free(bench);
}

void desk_press(struct desk *desk, uint32_t key)
{
    struct error err;

    screen_press(desk->screen, key);
    orders_obey_screen(desk);
    desk_await_waves(desk, UINT64_MAX, true);
    REQUIRE(library_sync_save(&desk->session, &err), "%s", err.text);
}

void desk_type(struct desk *desk, const char *keys)
{
    static const uint32_t arrows[] = { U'↑', U'↓', U'←', U'→', U'⇱', U'⇲' };

    while (*keys) {
        uint32_t key = text_next(&keys);

        for (uint32_t i = 0; i < COUNT_OF(arrows); i++)
            key = key == arrows[i] ? PRESS_UP + i : key;
        desk_press(desk, key);
    }
}

const char *desk_screen(struct desk *desk, int width, int height, bool ascii)
{
    static struct buffer text;
    struct grid grid = grid_new(width, height);

    text.size = 0;
    screen_draw(desk->screen, &grid);
    grid_print(&grid, ascii, &text);
    grid_free(&grid);
    return buffer_text(&text);
}

const char *desk_look(struct desk *desk, int width, int height, bool ascii)
{
    for (int round = 0; round < 2; round++) { /* the rows may scroll once they are known */
        desk_screen(desk, width, height, ascii);
        desk_await_waves(desk, UINT64_MAX, true);
    }
    return desk_screen(desk, width, height, ascii);
}

void desk_point(struct desk *desk, uint32_t key, const char *text)
{
    const char *all = desk_look(desk, 80, 24, false);
    const char *found = strstr(all, text);
    int x = 0;
    int y = 0;

    REQUIRE(found, "no \"%s\" to point at in\n%s", text, all);
    while (all < found) {
        bool ends = text_next(&all) == '\n';

        x = ends ? 0 : x + 1;
        y += ends;
    }
    screen_point(desk->screen, key, x, y);
    orders_obey_screen(desk);
    desk_await_waves(desk, UINT64_MAX, true);
}

void desk_settle(struct desk *desk)
{
    struct session *session = &desk->session;
    struct tester tester = { 0 };
    struct error err;

    while (session->station.diagnosis.next != PART_NONE)
        REQUIRE(selftest_step(&session->station.diagnosis, &tester, session->origin,
                              CHANNEL_SELFTEST, &err),
                "%s", err.text);
    for (int round = 0; round < 2; round++) {
        struct pollfd watch[2];

        if (round == 1 && !preview_is_of(session, &desk->screen->wish))
            preview_set(session, &desk->screen->wish);
        for (uint64_t due_ns = session_step(session, watch); session_is_measuring(session);
             due_ns = session_step(session, watch))
            poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
    }
    while (hosting_is_busy(desk) && !session->station.program.asks)
        poll(NULL, 0, hosting_step(desk) > clock_now_ns());
    while (desk->player && player_step(desk->player, &session->changed) == 0)
        continue;
    desk_await_waves(desk, UINT64_MAX, true);
    REQUIRE(session->station.condition == CONDITION_ENDED, "%s", session->station.failure.text);
}
