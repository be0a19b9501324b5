#include "pdu/replay.h"

#include <string.h>

#include "base/text.h"
#include "pdu/diskette/diskette.h"
#include "pdu/interrupt.h"
#include "pdu/stretch.h"

/* A recorded display, as far as it answers the question. */
struct track {
    bool related;  /* it measures in the same way, */
    size_t *lines; /* and has all the columns, at these places; else NULL */
};

struct replay {
    const struct job *job;
    const struct contents *facts;
    struct plan *plan; /* what is shown */
    struct track tracks[PLAN_UNITS];
    struct stretch stretch;
    uint64_t taken;
    uint64_t reached;                /* no moment before this is taken again */
    struct stretch passed, left_out; /* of related records: since the last one taken; for good */

    /* The recorded intervals that are being joined, up to `until`: `steps` after `origin`. */
    struct record joined;
    uint64_t origin, steps, until;
    struct count *counts;
    struct totals totals;
};

static bool counts_signals(enum display_kind kind)
{
    return kind <= DISPLAY_HISTORY;
}

static bool pick_columns(struct plan *plan, const struct plan *recorded, const char *wanted)
{
    size_t had = plan->columns.count;

    for (int pattern = 0; pattern <= 1 && plan->columns.count == had; pattern++) {
        for (size_t i = 0; i < recorded->columns.count; i++) {
            struct column column = recorded->columns.items[i];

            if (pattern ? !text_matches(wanted, column.name) : strcmp(wanted, column.name) != 0)
                continue;
            column.name = memory_text(column.name);
            ARRAY_PUSH(plan->columns, column);
        }
    }
    return plan->columns.count > had;
}

bool replay_agrees(const struct display *wanted, const struct display *recorded)
{
    bool same = wanted->kind == recorded->kind ||
                (counts_signals(wanted->kind) && counts_signals(recorded->kind));

    for (enum display_option i = DISPLAY_PERIOD; i <= DISPLAY_TRIGGER; i++) {
        if (wanted->options[i])
            same &= i == DISPLAY_TOP || display_says(recorded, i, wanted->options[i]);
        else if (i != DISPLAY_BIN && i != DISPLAY_BIN_START && i != DISPLAY_TOP &&
                 i != DISPLAY_COUNTERS && i != DISPLAY_REPLACE)
            same &= !recorded->options[i];
    }
    return same;
}

/* Takes the columns that are asked for from this display, if it has them. */
static bool try_plan(struct replay *replay, const struct plan *recorded)
{
    const struct display *wanted = replay->job->displays;
    bool fits = replay_agrees(wanted, &recorded->display);

    plan_free(replay->plan);
    replay->plan = NEW(struct plan);
    replay->plan->display = display_copy(wanted);
    replay->plan->interval = RATIO(0, 1);
    replay->plan->durations = recorded->durations;
    for (size_t i = 0; fits && i < MAX(wanted->signals.count, 1); i++)
        fits = pick_columns(replay->plan, recorded,
                            wanted->signals.count ? wanted->signals.items[i] : "*");
    return fits;
}

static bool find_plan(struct replay *replay, struct error *err)
{
    const struct contents *facts = replay->facts;
    struct buffer list = { 0 };

    for (size_t i = 0; i < facts->plan_count; i++)
        if (try_plan(replay, facts->plans[i]))
            return true;
    for (size_t i = 0; i < facts->plan_count; i++) {
        char *text = display_text(&facts->plans[i]->display);

        buffer_printf(&list, "%s%.160s", i ? "; " : "", text);
        free(text);
    }
    error_set(err,
              "%.200s holds results, not wires, and that was not recorded; ask for one of these, "
              "or some of its signals: %s",
              facts->path, buffer_text(&list));
    buffer_free(&list);
    return false;
}

/* A state is passed on as it was recorded, so its columns must also lie on the same lines. */
static bool can_stand_for(const struct column *recorded, const struct column *shown,
                          enum display_kind kind)
{
    return strcmp(recorded->name, shown->name) == 0 && recorded->width == shown->width &&
           recorded->sensor == shown->sensor &&
           (kind != DISPLAY_STATE || recorded->first == shown->first);
}

static size_t *find_lines(const struct plan *shown, const struct plan *recorded)
{
    size_t *lines = memory_new(shown->columns.count, sizeof *lines);

    for (size_t i = 0; i < shown->columns.count; i++) {
        while (lines[i] < recorded->columns.count &&
               !can_stand_for(&recorded->columns.items[lines[i]], &shown->columns.items[i],
                              shown->display.kind))
            lines[i]++;
        if (lines[i] == recorded->columns.count) {
            free(lines);
            return NULL;
        }
    }
    return lines;
}

/* Returns the finest interval among the displays that have the columns, or 0 if none has one. */
static struct ratio lay_tracks(struct replay *replay)
{
    struct ratio finest = { 0, 1 };

    for (size_t i = 0; i < replay->facts->plan_count; i++) {
        const struct plan *recorded = replay->facts->plans[i];
        struct track *track = &replay->tracks[i];

        track->related = replay_agrees(&replay->plan->display, &recorded->display);
        track->lines = track->related ? find_lines(replay->plan, recorded) : NULL;
        if (track->lines && recorded->interval.num != 0 &&
            (finest.num == 0 || ratio_compare(recorded->interval, finest) < 0))
            finest = recorded->interval;
    }
    return finest;
}

/* Keeps the tracks whose intervals add up to the one that is shown. False if there is none. */
static bool keep_divisors(struct replay *replay)
{
    bool any = false;

    for (size_t i = 0; i < replay->facts->plan_count; i++) {
        struct ratio recorded = replay->facts->plans[i]->interval;
        struct track *track = &replay->tracks[i];
        struct ratio times;

        if (recorded.num == 0 || !ratio_divide(replay->plan->interval, recorded, &times) ||
            times.den != 1) {
            free(track->lines);
            track->lines = NULL;
        }
        any |= track->lines != NULL;
    }
    return any;
}

static bool choose_tracks(struct replay *replay, struct error *err)
{
    const struct timebase *base = &replay->facts->info.timebase;
    const char *given = replay->plan->display.options[DISPLAY_INTERVAL];
    struct ratio *interval = &replay->plan->interval;
    struct ratio finest = lay_tracks(replay);

    if (replay->plan->display.kind == DISPLAY_HISTORY)
        *interval = finest;
    if (given && !plan_parse_interval(base, given, interval, err))
        return false;
    if (interval->num == 0 || keep_divisors(replay))
        return true;
    if (finest.num == 0)
        return FAIL(err, "--interval: this display was recorded as one interval, which cannot be "
                         "split; leave it out");
    return FAIL(err,
                "--interval: the diskette's intervals can only be joined; give a multiple of %s",
                timebase_label(base, timebase_fraction(base, finest), 9).text);
}

static void flush(struct replay *replay)
{
    struct record *joined = &replay->joined;

    if (!joined->type)
        return;
    if (joined->type == RECORD_WORDS) {
        totals_sort(&replay->totals);
        joined->words.values = replay->totals.places;
        joined->words.count = replay->totals.count;
    } else if (joined->type == RECORD_COUNTS) {
        joined->counts.lines = replay->counts;
        joined->counts.count = replay->plan->columns.count;
    }
    output_take(replay->job->output, replay->plan, joined);
    if (joined->type == RECORD_SPECTRUM)
        spectrum_clear(&joined->spectrum);
    memset(joined, 0, sizeof *joined);
    memset(replay->counts, 0, replay->plan->columns.count * sizeof *replay->counts);
    totals_free(&replay->totals);
}

/* The next interval is counted from the next record, wherever that begins. */
static void break_off(struct replay *replay)
{
    flush(replay);
    replay->steps = 0;
}

static void begin_joining(struct replay *replay, const struct record *record)
{
    struct ratio interval = replay->plan->interval;

    replay->joined.type = record->type;
    replay->joined.start = record->start;
    if (replay->steps++ == 0)
        replay->origin = record->start;
    replay->until = interval.num == 0
                        ? TICK_NEVER
                        : add_saturating(replay->origin, ratio_ceil(interval, replay->steps));
}

static bool bins_differ(const struct spectrum *a, const struct spectrum *b)
{
    return a->bin.num != 0 && b->bin.num != 0 &&
           (ratio_compare(a->bin, b->bin) != 0 || ratio_compare(a->bin_start, b->bin_start) != 0);
}

/* Ends the joined interval, unless the record continues it. */
static void make_way(struct replay *replay, const struct record *record)
{
    const struct record *joined = &replay->joined;
    bool timed = replay->plan->interval.num != 0;

    if ((timed && record->start != joined->end) ||
        (joined->type == RECORD_SPECTRUM && bins_differ(&joined->spectrum, &record->spectrum)))
        break_off(replay);
    else if (timed && record->end > replay->until)
        /* An origin within a run of fractional intervals is up to a tick late. */
        (replay->until - record->start <= 1 ? flush : break_off)(replay);
}

static bool join(struct replay *replay, const struct record *record, struct error *err)
{
    const size_t *lines = replay->tracks[record->unit].lines;
    struct record *joined = &replay->joined;

    make_way(replay, record);
    if (!joined->type)
        begin_joining(replay, record);
    joined->end = record->end;
    joined->covered += record->covered;
    if (record->type == RECORD_WORDS) {
        joined->words.evictions += record->words.evictions;
        return totals_add(&replay->totals, record->words.values, record->words.count, err);
    }
    if (record->type == RECORD_SPECTRUM &&
        (record->spectrum.bin.num != 0 || joined->spectrum.bin.num == 0))
        spectrum_merge(&joined->spectrum, &record->spectrum);
    for (size_t i = 0; record->type == RECORD_COUNTS && i < replay->plan->columns.count; i++) {
        replay->counts[i].sensor = replay->plan->columns.items[i].sensor;
        if (lines[i] < record->counts.count)
            count_add(&replay->counts[i], &record->counts.lines[lines[i]]);
    }
    return true;
}

static void widen(struct stretch *stretch, uint64_t start, uint64_t end)
{
    if (start < end)
        *stretch = (struct stretch){ stretch->end ? MIN(stretch->start, start) : start,
                                     MAX(stretch->end, end) };
}

/*
 * Each moment is taken once, from the first record that has it. Records come in the order of their
 * ends, so that is the finest of the displays that ran together.
 */
static bool is_next(struct replay *replay, const struct record *record)
{
    const struct track *track = &replay->tracks[record->unit];
    uint64_t end = MAX(record->end, add_saturating(record->start, 1));

    if (!track->related || record->start < replay->stretch.start ||
        record->start >= replay->stretch.end)
        return false;
    if (!track->lines || record->start < replay->reached) {
        widen(&replay->passed, MAX(record->start, replay->reached), end);
        return false;
    }
    widen(&replay->left_out, replay->passed.start, MIN(replay->passed.end, record->start));
    replay->passed = (struct stretch){ 0 };
    replay->reached = end;
    replay->taken++;
    return true;
}

static void tell_of_left_out(struct replay *replay)
{
    const struct timebase *base = &replay->facts->info.timebase;
    struct stretch *left_out = &replay->left_out;

    widen(left_out, replay->passed.start, replay->passed.end);
    if (left_out->end != 0)
        notes_say(replay->job->notes,
                  "results between %s and %s are left out, as they have other signals or another "
                  "interval; \"pdu play\" prints them all",
                  timebase_moment(base, left_out->start).text,
                  timebase_moment(base, left_out->end).text);
}

static bool read_entries(struct replay *replay, struct diskette *diskette, struct error *err)
{
    const struct display *display = &replay->plan->display;
    uint64_t most =
        display->kind == DISPLAY_STATE ? display_number(display, DISPLAY_COUNT, 1) : UINT64_MAX;
    struct entry entry;

    diskette_seek(diskette, replay->stretch.start);
    while (replay->taken < most && !interrupt_is_pending() && diskette_next(diskette, &entry) &&
           entry.tick <= replay->stretch.end) {
        struct record *record = &entry.record;

        if (entry.kind == ENTRY_GAP) {
            if (replay->plan->interval.num != 0)
                break_off(replay);
            output_take(replay->job->output, NULL, record);
        } else if (!entry.plan || !is_next(replay, record)) {
            continue;
        } else if (record->type == RECORD_STATE) {
            record->unit = replay->plan->unit;
            output_take(replay->job->output, replay->plan, record);
        } else if (!join(replay, record, err)) {
            return false;
        }
    }
    if (interrupt_is_pending())
        return FAIL(err, "interrupted before the end of %s", replay->facts->path);
    tell_of_left_out(replay);
    return replay->taken > 0 || display->kind == DISPLAY_STATE ||
           FAIL(err, "no whole recorded interval lies in that stretch; widen --start and --for");
}

bool replay_run(const struct job *job, struct error *err)
{
    struct diskette *diskette = diskette_open(job->source.name, err);

    if (!diskette)
        return false;

    struct replay replay = { .job = job, .facts = diskette_facts(diskette) };
    struct source_info info = replay.facts->info;
    bool sound = find_plan(&replay, err) && choose_tracks(&replay, err) &&
                 stretch_parse_from(&info.timebase, replay.facts->first, job->start, job->length,
                                    &replay.stretch, err);

    info.kind = SOURCE_FILE;
    if (sound) {
        replay.counts = memory_new(replay.plan->columns.count, sizeof *replay.counts);
        output_begin(job->output, job->source.name, &info, &replay.plan, 1);
        sound = read_entries(&replay, diskette, err);
    }
    if (sound) {
        flush(&replay);
        output_end(job->output);
        sound = output_flush(job->output, err) && diskette_is_whole(diskette, err);
    }
    if (replay.joined.type == RECORD_SPECTRUM)
        spectrum_clear(&replay.joined.spectrum);
    totals_free(&replay.totals);
    free(replay.counts);
    for (size_t i = 0; i < COUNT_OF(replay.tracks); i++)
        free(replay.tracks[i].lines);
    plan_free(replay.plan);
    diskette_close(diskette);
    return sound;
}
