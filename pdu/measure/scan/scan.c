#include "pdu/measure/scan/scan.h"

#include <string.h>

#include "base/clock.h"
#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/steps.h"
#include "pdu/measure/wires/backlog.h"

enum move scan_call(struct feed *feed, struct error *err)
{
    if (!master_pump(feed->master, err) || !feed_poll(feed, err))
        return MOVE_FAULT;
    if (feed_is_busy(feed))
        return MOVE_STARVED;
    if (feed_code(feed)->size == 0 && !feed->status.unfinished)
        return MOVE_ENDED;
    feed_send(feed);
    return MOVE_DONE;
}

void scan_emit_approach(struct origin *origin)
{
    if (origin->cursor < origin->range.start)
        EMIT(feed_code(origin->feed), APPROACH, origin->range.start);
}

bool scan_begin(const struct scan_request *request, struct scan *out, struct error *err)
{
    *out = (struct scan){ .request = *request };
    out->request.settings.needs |= ORIGIN_WIRES;
    if (!request->settings.link)
        backlog_keep_unless_file(&out->request.settings.source);
    out->origin = origin_open(&out->request.settings, err);
    out->chooser = out->origin ? chooser_new(out, err) : NULL;
    return out->chooser != NULL;
}

static enum move choose(struct scan *scan, struct error *err)
{
    enum move move = chooser_advance(scan->chooser, err);

    if (move != MOVE_ENDED)
        return move;
    chooser_free(scan->chooser);
    scan->chooser = NULL;
    scan->approaching = true;
    scan_emit_approach(scan->origin);
    return MOVE_DONE;
}

static enum move approach(struct scan *scan, struct error *err)
{
    enum move move = scan_call(scan->origin->feed, err);

    if (move != MOVE_ENDED && scan->origin->cursor < scan->origin->range.start &&
        !origin_goes_on(scan->origin)) {
        error_set(err, "interrupted before anything was measured");
        return MOVE_FAULT;
    }
    if (move != MOVE_ENDED)
        return move;
    scan->approaching = false;
    scan->gatherer = gatherer_new(scan, err);
    return scan->gatherer ? MOVE_DONE : MOVE_FAULT;
}

static enum move gather(struct scan *scan, struct error *err)
{
    enum move move = gatherer_advance(scan->gatherer, err);
    const char *start = scan->request.settings.start;

    if (move != MOVE_ENDED)
        return move;
    gatherer_free(scan->gatherer);
    scan->gatherer = NULL;
    if (scan->stretch.time.end > scan->stretch.time.start || !start)
        return MOVE_DONE;
    error_set(err, "--start %.60s is not before the end of the source; give less", start);
    return MOVE_FAULT;
}

enum move scan_advance(struct scan *scan, struct error *err)
{
    if (scan->chooser)
        return choose(scan, err);
    if (scan->approaching)
        return approach(scan, err);
    if (scan->gatherer)
        return gather(scan, err);
    if (!scan->trial) {
        if (!findings_propose_more(&scan->stretch, &scan->proposing, &scan->findings))
            scan->trial = trial_new(scan);
        return MOVE_DONE;
    }

    enum move move = trial_advance(scan->trial, err);

    if (move == MOVE_ENDED)
        findings_settle(&scan->stretch, &scan->findings);
    return move;
}

uint64_t scan_watch(const struct scan *scan, struct pollfd watch[2])
{
    return scan->gatherer ? origin_watch(scan->origin, watch)
                          : master_watch(scan->origin->link, watch);
}

bool scan_run(const struct scan_request *request, struct scan *out, struct error *err)
{
    enum move move = scan_begin(request, out, err) ? MOVE_DONE : MOVE_FAULT;

    while (move == MOVE_DONE || move == MOVE_STARVED) {
        struct pollfd watch[2];

        if (move == MOVE_STARVED) {
            /* The reply that is due at once may be another channel's. */
            int timeout_ms = clock_timeout_ms(scan_watch(out, watch));

            poll(watch, COUNT_OF(watch), MAX(timeout_ms, !out->gatherer));
        } else if (out->gatherer && request->show_progress) {
            request->show_progress(out->origin);
        }
        move = scan_advance(out, err);
    }
    return move == MOVE_ENDED;
}

void scan_free(struct scan *scan)
{
    chooser_free(scan->chooser);
    gatherer_free(scan->gatherer);
    bus_trial_free(scan->trial);
    findings_free(&scan->findings);
    stretch_free(&scan->stretch);
    origin_close(scan->origin);
    *scan = (struct scan){ 0 };
}

char *scan_suggest(const struct origin *origin, const struct origin_settings *settings,
                   uint8_t channel, const char *bus_name, const word_list *lines)
{
    struct scan_request request = { .settings = *settings, .signals = lines };
    struct scan scan;
    struct error ignored = { 0 };
    char *expression = NULL;

    request.settings.link = origin->link;
    request.settings.channel = channel;
    request.settings.length = NULL;
    request.settings.listener = (struct origin_listener){ .go_on = settings->listener.go_on,
                                                          .context = settings->listener.context };
    request.settings.source.clock = NULL;
    request.settings.source.resample = RATIO(0, 1);
    if (source_is_shared(origin->info->kind)) {
        request.settings.source.beside = origin->feed;
        request.settings.start = NULL;
        /* A pipe waits for the origin, and so can be scanned only as far as that has come. */
        if (origin->info->kind == SOURCE_PIPE)
            request.until = origin->cursor;
        else
            request.settings.source.from = origin->cursor;
    }
    if (scan_run(&request, &scan, &ignored))
        for (size_t i = 0; i < scan.findings.count && !expression; i++)
            if (strcmp(scan.findings.items[i].kind, bus_name) == 0)
                expression = memory_text(scan.findings.items[i].expression);
    scan_free(&scan);
    return expression;
}
