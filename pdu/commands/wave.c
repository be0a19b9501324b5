/* pdu wave: the waveform, in the console on a terminal, and printed anywhere else. */
#include <unistd.h>

#include "base/clock.h"
#include "frames/screen.h"
#include "frames/wave/wave_picture.h"
#include "pdu/commands/command.h"
#include "pdu/console/console.h"
#include "pdu/console/session/wave_feed.h"
#include "pdu/measure/overview/rows.h"
#include "pdu/options/wave_options.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

enum { FIRST_ROW = 2, WIDTH_MIN = 40 };

static bool await(struct wave_feed *feed, const struct wave_pane *pane, struct error *err)
{
    while (!wave_feed_is_idle(feed) && !interrupt_is_pending()) {
        struct pollfd watch[2];
        bool changed = false;
        uint64_t due_ns = wave_feed_step(feed, false, &changed, watch);

        if (pane->waiting)
            messages_show_progress(&pane->info.timebase, pane->extent.end, pane->progress);
        if (!wave_feed_is_idle(feed))
            poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
    }
    messages_clear_progress();
    if (!wave_feed_is_idle(feed))
        return FAIL(err, "interrupted before the waveform was there");
    if (*pane->failure.text || *pane->news.text)
        return FAIL(err, "%s", (*pane->failure.text ? &pane->failure : &pane->news)->text);
    return true;
}

static bool parse_width(const char *text, int *out, struct error *err)
{
    uint64_t width = SCREEN_WIDTH_MIN;

    if (text && !units_parse_whole(text, WIDTH_MIN, WAVE_COLUMNS_MAX, &width, err))
        return FAIL_AT(err, "--width");
    *out = (int)width;
    return true;
}

/* What a scan finds at work in a file. If that is nothing, or it fails, all probes are shown. */
static void choose_rows(const struct invocation *call, const struct origin *origin, word_list *rows)
{
    struct scan_request request = { .show_progress = command_show_progress };
    struct scan scan = { 0 };
    struct overview *overview = overview_new();
    struct error ignored;
    bool ok = options_origin(call, origin->name, &request.settings, &ignored);

    request.settings.library = origin->scope->library;
    request.settings.link = origin->link;
    request.settings.channel = 1;
    request.settings.listener = (struct origin_listener){ .go_on = interrupt_is_absent };
    if (ok && scan_run(&request, &scan, &ignored))
        rows_add_found(overview, &scan);
    overview_list_wave_rows(overview, WAVE_USUAL_ROWS, rows);
    if (rows->count == WAVE_USUAL_ROWS && overview->rows.count > WAVE_USUAL_ROWS)
        notes_say(&messages_notes,
                  "these are %d of its rows; \"pdu probes\" lists what can be named",
                  WAVE_USUAL_ROWS);
    overview_free(overview);
    scan_free(&scan);
}

static bool draw(const struct invocation *call, struct origin *origin, struct wave_pane *pane,
                 struct buffer *out, struct error *err)
{
    struct wave_feed *feed = wave_feed_open(origin, pane, err);
    struct display rows = { 0 };
    struct wave_aim aim = options_wave_aim(call);
    enum source_kind kind = origin->info->kind;

    aim.from = kind == SOURCE_LIVE ? origin->cursor : 0; /* and not the oldest of its backlog */
    if (origin_can(origin, ORIGIN_WIRES) && (kind == SOURCE_SIMULATED || kind == SOURCE_LIVE))
        pane->endless_span = ratio_ceil(origin_usual_interval(origin), 1);

    bool ok = feed && options_wave_rows(call, FIRST_ROW, &rows, err);

    if (ok && rows.signals.count == 0 && kind == SOURCE_FILE && origin_can(origin, ORIGIN_WIRES))
        choose_rows(call, origin, &rows.signals);
    ok = ok && wave_feed_set_rows(feed, &rows, err) && wave_pane_aim(pane, aim, err) &&
         await(feed, pane, err);

    if (ok)
        wave_picture_print(pane, origin->name, terminal_is_ascii(), out);
    display_free(&rows);
    wave_feed_close(feed);
    return ok;
}

static enum verdict print(const struct invocation *call, const char *source, struct error *err)
{
    struct wave_pane *pane = wave_pane_new();
    struct library *library = parse_width(call->options[OPTION_WIDTH], &pane->width, err)
                                  ? options_library(call, source, err)
                                  : NULL;
    struct origin *origin = library ? command_open(call, source, library, 0, err) : NULL;
    struct buffer text = { 0 };

    pane->printed = true;

    bool ok = origin && draw(call, origin, pane, &text, err);
    enum verdict verdict = ok ? command_print(&text, err) : VERDICT_FAULT;

    if (verdict == VERDICT_DONE && !origin_check_whole(origin, err))
        verdict = VERDICT_FAULT;
    origin_close(origin);
    library_free(library);
    wave_pane_free(pane);
    return verdict;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];

    if (!isatty(STDOUT_FILENO) || call->options[OPTION_WIDTH])
        return print(call, source, err);
    return console_run_wave(call, source, err) ? VERDICT_DONE : VERDICT_FAULT;
}

const struct command wave_command = {
    .name = "wave",
    .synopsis = "SOURCE [SIGNAL|WORD|BUS...] [--at TIME | --trigger SIGNAL] [--span TIME]",
    .summary = "the waveform: to explore on a terminal, or printed",
    .example = "pdu wave bus.sr SCL SDA 'i2c(SCL, SDA)' --trigger 'i2c(SCL, SDA).error'",
    .least = 1,
    .most = SIZE_MAX,
    .groups = GROUP_WAVE | GROUP_SOURCE | GROUP_CLOCK | GROUP_LIBRARY | GROUP_LINK,
    .run = run,
    .display_options = OPTIONS_OF_WAVE,
    .option_help = "look at the first rise of this",
};
