#include "pdu/measure/scan/scan.h"

#include <string.h>

#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/gather.h"
#include "pdu/measure/wires/backlog.h"
#include "signals-lib/compiler.h"

enum { TRIAL_BUSES = 512, TRIALS_MAX = 8 };

/* One reading of the stretch, with as many of the proposals as a panel has room for. */
struct trial {
    finding_list *proposals;
    size_t next;                /* the first that is still to be tried */
    size_t places[TRIAL_BUSES]; /* of those in the unit's list */
    size_t count;
};

static bool take_traffic(void *context, const struct record *record, struct error *err)
{
    struct trial *trial = context;

    (void)err;
    if (record->type == RECORD_TRAFFIC && record->traffic.place < trial->count)
        memcpy(trial->proposals->items[trial->places[record->traffic.place]].counts,
               record->traffic.counts, sizeof record->traffic.counts);
    return true;
}

static bool run_trial(struct feed *feed, struct trial *trial, struct time_range time,
                      struct error *err)
{
    uint16_t nodes[TRIAL_BUSES];

    for (trial->count = 0; trial->next < trial->proposals->count && trial->count < TRIAL_BUSES;
         trial->next++) {
        struct scan_finding *bus = &trial->proposals->items[trial->next];
        struct error ignored = { 0 };

        if (!scope_check(&feed->scope, bus->expression, true, NULL, &ignored))
            continue;
        if (!feed_compile(feed, bus->expression, &nodes[trial->count], &ignored) ||
            !circuit_check(feed->circuit, &ignored))
            break;
        trial->places[trial->count++] = trial->next;
        bus->tried = true;
    }
    if (trial->count == 0)
        return true;
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRANSFERS, 0, 0), nodes, trial->count);
    EMIT(feed_code(feed), LIMIT, time.end);
    EMIT(feed_code(feed), SKIP, time.start);
    EMIT(feed_code(feed), START, 0, 0, 1);
    EMIT(feed_code(feed), ADVANCE, TICK_NEVER);
    return feed_call(feed, err);
}

/* A file is read anew. Of a pipe or a live source, the decoders get what the backlog still holds.
 */
static bool try_proposals(struct scan *scan, struct feed_source source, struct error *err)
{
    const struct feed *first = scan->origin->feed;
    struct trial trial = { .proposals = &scan->findings };
    bool ok = true;

    source.beside = source_is_shared(first->info.kind) ? first : NULL;
    for (int i = 0; ok && i < TRIALS_MAX && trial.next < scan->findings.count; i++) {
        struct feed *feed =
            backlog_open(first, source, scan->stretch.time.start,
                         (struct feed_listener){ .take = take_traffic, .context = &trial }, err);

        ok = feed && run_trial(feed, &trial, scan->stretch.time, err);
        feed_close(feed);
    }
    return ok;
}

bool scan_run(const struct scan_request *request, struct scan *out, struct error *err)
{
    struct origin_settings settings = request->settings;

    settings.needs |= ORIGIN_WIRES;
    if (!settings.link)
        backlog_keep_unless_file(&settings.source);
    *out = (struct scan){ .origin = origin_open(&settings, err) };
    if (!out->origin || !scan_choose_lines(out, request, err) || !scan_gather(out, request, err))
        return false;
    if (out->stretch.time.end == out->stretch.time.start && settings.start)
        return FAIL(err, "--start %.60s is not before the end of the source; give less",
                    settings.start);
    out->findings = findings_propose(&out->stretch);
    if (!try_proposals(out, settings.source, err))
        return false;
    findings_settle(&out->stretch, &out->findings);
    return true;
}

void scan_free(struct scan *scan)
{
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
