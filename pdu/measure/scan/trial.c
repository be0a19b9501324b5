/*
 * Each reading of the stretch tries as many proposals as a panel has room for. A file is read anew.
 * Of a pipe or a live source, the decoders get what the backlog still holds.
 */
#include <string.h>

#include "pdu/measure/scan/steps.h"
#include "pdu/measure/wires/backlog.h"
#include "signals-lib/compiler.h"

enum { TRIAL_BUSES = 512, TRIALS_MAX = 8 };

struct trial {
    struct scan *scan;
    finding_list *proposals;
    struct feed *feed; /* of the reading that is under way; or NULL */
    unsigned readings;
    size_t next;                /* the first that is still to be tried */
    size_t places[TRIAL_BUSES]; /* of those in the unit's list */
    size_t count;
};

static bool take_traffic(void *context, const struct record *record, struct error *err)
{
    struct trial *trial = context;

    (void)err;
    if (record->type != RECORD_TRAFFIC || record->traffic.place >= trial->count)
        return true;

    struct scan_finding *bus = &trial->proposals->items[trial->places[record->traffic.place]];

    memcpy(bus->counts, record->traffic.counts, sizeof bus->counts);
    bus->busy = record->traffic.busy;
    return true;
}

static void emit_reading(struct trial *trial)
{
    struct feed *feed = trial->feed;
    struct time_range time = trial->scan->stretch.time;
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
        return;
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRANSFERS, 0, 0), nodes, trial->count);
    EMIT(feed_code(feed), LIMIT, time.end);
    EMIT(feed_code(feed), SKIP, time.start);
    EMIT(feed_code(feed), START, 0, 0, 1);
    EMIT(feed_code(feed), ADVANCE, TICK_NEVER);
}

struct trial *trial_new(struct scan *scan)
{
    struct trial *trial = NEW(struct trial);

    trial->scan = scan;
    trial->proposals = &scan->findings;
    return trial;
}

enum move trial_advance(struct trial *trial, struct error *err)
{
    const struct feed *first = trial->scan->origin->feed;
    struct feed_source source = trial->scan->request.settings.source;

    if (trial->feed) {
        enum move move = scan_call(trial->feed, err);

        if (move != MOVE_ENDED)
            return move;
        feed_close(trial->feed);
        trial->feed = NULL;
    }
    if (trial->readings++ == TRIALS_MAX || trial->next == trial->proposals->count)
        return MOVE_ENDED;
    source.beside = source_is_shared(first->info.kind) ? first : NULL;
    trial->feed =
        backlog_open(first, source, trial->scan->stretch.time.start,
                     (struct feed_listener){ .take = take_traffic, .context = trial }, err);
    if (!trial->feed)
        return MOVE_FAULT;
    emit_reading(trial);
    return MOVE_DONE;
}

void bus_trial_free(struct trial *trial)
{
    if (trial)
        feed_close(trial->feed);
    free(trial);
}
