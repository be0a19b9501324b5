/* A diskette as an origin. */
#include "pdu/diskette/diskette.h"
#include "pdu/fleet/address.h"
#include "pdu/measure/aggregate.h"
#include "pdu/measure/evidence/kept_rows.h"
#include "pdu/measure/playback.h"
#include "pdu/measure/results.h"

struct played {
    struct results results;
    struct diskette *diskette;
    struct entry next; /* read, but not given yet */
    bool has_next, has_sought;
    kept_moment_list moments;
    bool has_moments; /* they have been read since the last refresh */
};

static struct diskette *diskette_of(const struct origin *origin)
{
    return ((const struct played *)origin)->diskette;
}

static unsigned abilities(const char *source)
{
    struct diskette_summary summary;

    if (!diskette_exists(source))
        return 0;
    return diskette_summarize(source, &summary, &(struct error){ 0 }) &&
                   address_is_fleet(summary.source)
               ? ORIGIN_SEEKS | ORIGIN_NODES
               : ORIGIN_SEEKS;
}

static bool open_diskette(struct origin *origin, const struct origin_settings *settings,
                          struct error *err)
{
    struct played *played = (struct played *)origin;

    played->diskette = diskette_open(origin->name, err);
    if (played->diskette)
        results_open(origin, settings, diskette_contents(played->diskette), SOURCE_FILE);
    played->has_sought = !settings->start;
    return played->diskette != NULL;
}

static void close_diskette(struct origin *origin)
{
    results_close(origin);
    kept_moment_list_free(&((struct played *)origin)->moments);
    diskette_close(diskette_of(origin));
}

static bool list(struct origin *origin, struct error *err)
{
    struct tree known = { 0 };

    (void)err;
    for (size_t i = 0; i < origin->contents->plan_count; i++)
        results_list_plan(origin, origin->contents->plans[i], &known);
    tree_free(&known, free);
    probes_index(((struct results *)origin)->probes);
    return true;
}

const struct entry *playback_peek(struct origin *origin)
{
    struct played *played = (struct played *)origin;

    if (!played->has_sought)
        diskette_seek(played->diskette, origin->range.start);
    played->has_sought = true;
    played->has_next = played->has_next || diskette_next(played->diskette, &played->next);
    return played->has_next ? &played->next : NULL;
}

const struct entry *playback_next(struct origin *origin)
{
    const struct entry *entry = playback_peek(origin);

    ((struct played *)origin)->has_next = false;
    if (entry && entry->plan)
        origin_check_record(origin, entry->plan, &entry->record);
    return entry;
}

static bool next(struct origin *origin, uint64_t until, struct entry *out)
{
    const struct entry *entry = playback_peek(origin);

    for (size_t unit = 0; entry && entry->kind == ENTRY_GAP && unit < origin->measurements.count;
         unit++)
        if (origin->measurements.items[unit])
            aggregate_meet_gap(origin->measurements.items[unit]->aggregate);
    if (!entry || entry->tick > until)
        return false;
    *out = *entry;
    ((struct played *)origin)->has_next = false;
    return true;
}

static bool check_whole(const struct origin *origin, struct error *err)
{
    return diskette_is_whole(diskette_of(origin), err);
}

const kept_moment_list *playback_moments(struct origin *origin)
{
    struct played *played = (struct played *)origin;

    if (!played->has_moments) {
        kept_moment_list_free(&played->moments);
        played->moments = diskette_moments(played->diskette);
    }
    played->has_moments = true;
    return &played->moments;
}

static bool load_waves(struct origin *origin, const struct display *rows, struct kept_waves *out,
                       struct error *err)
{
    return kept_rows_load(origin, diskette_of(origin), playback_moments(origin), rows, out, err);
}

const struct origin_class diskette_origin = {
    .noun = "a diskette",
    .instead = "\"pdu report\" sums it up",
    .size = sizeof(struct played),
    .abilities = abilities,
    .open = open_diskette,
    .close = close_diskette,
    .list = list,
    RESULTS_FUNCTIONS,
    .check_whole = check_whole,
    .next = next,
    .load_waves = load_waves,
};

void playback_seek(struct origin *origin, uint64_t tick)
{
    struct played *played = (struct played *)origin;

    diskette_seek(played->diskette, tick);
    played->has_next = false;
    played->has_sought = true;
    origin->cursor = MAX(tick, origin->contents->first);
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit])
            aggregate_rewind(origin->measurements.items[unit]->aggregate, origin->cursor);
}

bool playback_refresh(struct origin *origin)
{
    ((struct played *)origin)->has_moments = false;
    return diskette_refresh(diskette_of(origin));
}

struct measurement *playback_add(struct origin *origin, const struct plan *recorded,
                                 struct sink sink)
{
    struct measurement *measurement = origin_add(
        origin, &(struct request){ .sink = sink, .unmet = UNMET_PASSES }, &(struct error){ 0 });

    aggregate_mirror(measurement->aggregate, recorded);
    measurement->running = true;
    return measurement;
}

bool playback_parse_time(const struct origin *origin, const char *text, uint64_t *tick,
                         struct error *err)
{
    return diskette_parse_time(diskette_of(origin), text, tick, err);
}

bool playback_find(struct origin *origin, const struct search *search, uint64_t from,
                   enum search_direction direction, struct entry *out)
{
    ((struct played *)origin)->has_next = false;
    return diskette_find(diskette_of(origin), search, from, direction, out);
}
