#include "pdu/replay.h"

#include <string.h>

#include "base/text.h"
#include "pdu/diskette/diskette.h"
#include "pdu/interrupt.h"
#include "pdu/stretch.h"

struct replay {
    const struct job *job;
    const struct diskette_facts *facts;
    const struct plan *recorded;
    struct plan *plan;   /* what is shown of it */
    ARRAY(size_t) lines; /* the recorded line of each of its columns */
    struct stretch stretch;
    uint64_t taken;

    /* The recorded intervals that are being joined, up to the tick `until`. */
    struct record joined;
    uint64_t until;
    struct count *counts;
    struct totals totals;
};

static bool counts_signals(enum display_kind kind)
{
    return kind <= DISPLAY_HISTORY;
}

static bool pick_columns(struct replay *replay, const struct plan *recorded, const char *wanted)
{
    struct plan *plan = replay->plan;
    size_t had = plan->columns.count;

    for (int pattern = 0; pattern <= 1 && plan->columns.count == had; pattern++) {
        for (size_t i = 0; i < recorded->columns.count; i++) {
            struct column column = recorded->columns.items[i];

            if (pattern ? !text_matches(wanted, column.name) : strcmp(wanted, column.name) != 0)
                continue;
            column.name = memory_text(column.name);
            ARRAY_PUSH(plan->columns, column);
            ARRAY_PUSH(replay->lines, i);
        }
    }
    return plan->columns.count > had;
}

/* An option that decides what is measured must be as it was recorded, if it is given at all. */
static bool agrees(const struct display *wanted, const struct display *recorded)
{
    bool same = wanted->kind == recorded->kind ||
                (counts_signals(wanted->kind) && counts_signals(recorded->kind));

    for (enum display_option i = DISPLAY_PERIOD; i <= DISPLAY_TRIGGER; i++) {
        if (wanted->options[i])
            same &= i == DISPLAY_TOP || display_says(recorded, i, wanted->options[i]);
        else if (i != DISPLAY_BIN && i != DISPLAY_BIN_START && i != DISPLAY_TOP)
            same &= !recorded->options[i];
    }
    return same;
}

static bool try_plan(struct replay *replay, const struct plan *recorded)
{
    const struct display *wanted = replay->job->displays;
    bool fits = agrees(wanted, &recorded->display);

    plan_free(replay->plan);
    replay->plan = NEW(struct plan);
    replay->plan->display = display_copy(wanted);
    replay->plan->interval = RATIO(0, 1);
    replay->lines.count = 0;
    replay->recorded = recorded;
    for (size_t i = 0; fits && i < MAX(wanted->signals.count, 1); i++)
        fits =
            pick_columns(replay, recorded, wanted->signals.count ? wanted->signals.items[i] : "*");
    return fits;
}

static bool find_plan(struct replay *replay, struct error *err)
{
    const struct diskette_facts *facts = replay->facts;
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

static bool choose_interval(struct replay *replay, struct error *err)
{
    const struct timebase *base = &replay->facts->info.timebase;
    const struct display *display = &replay->plan->display;
    struct ratio recorded = replay->recorded->interval;
    struct ratio *interval = &replay->plan->interval;
    struct ratio times = { 0, 1 };

    if (!display->options[DISPLAY_INTERVAL] && display->kind == DISPLAY_HISTORY)
        *interval = recorded;
    if (!display->options[DISPLAY_INTERVAL])
        return true;
    if (!plan_parse_interval(base, display->options[DISPLAY_INTERVAL], interval, err))
        return false;
    if (recorded.num == 0)
        return FAIL(err, "--interval: this display was recorded as one interval, which cannot be "
                         "split; leave it out");
    return (ratio_divide(*interval, recorded, &times) && times.den == 1) ||
           FAIL(err,
                "--interval: the diskette's intervals can only be joined; give a multiple of %s",
                timebase_label(base, timebase_fraction(base, recorded), 9).text);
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
        joined->counts.count = replay->lines.count;
    }
    output_take(replay->job->output, replay->plan, joined);
    if (joined->type == RECORD_SPECTRUM)
        spectrum_clear(&joined->spectrum);
    memset(joined, 0, sizeof *joined);
    memset(replay->counts, 0, replay->lines.count * sizeof *replay->counts);
    totals_free(&replay->totals);
}

static void begin_joining(struct replay *replay, const struct record *record)
{
    struct ratio interval = replay->plan->interval;
    uint64_t origin = replay->stretch.start;

    replay->joined.type = record->type;
    replay->joined.start = record->start;
    replay->until = TICK_NEVER;
    if (interval.num != 0)
        replay->until = add_saturating(
            origin,
            ratio_ceil(interval,
                       ratio_floor(RATIO(interval.den, interval.num), record->start - origin) + 1));
}

static bool join(struct replay *replay, const struct record *record, struct error *err)
{
    struct record *joined = &replay->joined;

    /* A recording that was continued may have chosen other bins. */
    if (joined->type == RECORD_SPECTRUM && joined->spectrum.count > 0 &&
        record->spectrum.count > 0 &&
        ratio_compare(joined->spectrum.bin, record->spectrum.bin) != 0)
        flush(replay);
    if (!joined->type)
        begin_joining(replay, record);
    joined->end = record->end;
    joined->covered += record->covered;
    if (record->type == RECORD_WORDS)
        return totals_add(&replay->totals, record->words.values, record->words.count, err);
    if (record->type == RECORD_SPECTRUM &&
        (record->spectrum.bin.num != 0 || joined->spectrum.bin.num == 0))
        spectrum_merge(&joined->spectrum, &record->spectrum);
    for (size_t i = 0; record->type == RECORD_COUNTS && i < replay->lines.count; i++) {
        replay->counts[i].active += record->counts.lines[replay->lines.items[i]].active;
        replay->counts[i].pulses += record->counts.lines[replay->lines.items[i]].pulses;
    }
    return true;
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
        const struct record *record = &entry.record;

        if (entry.kind != ENTRY_GAP &&
            (entry.plan != replay->recorded || record->start < replay->stretch.start ||
             record->start >= replay->stretch.end))
            continue;
        if (record->end > replay->until)
            flush(replay);
        replay->taken += entry.kind != ENTRY_GAP;
        if (entry.kind == ENTRY_GAP || record->type == RECORD_STATE)
            output_take(replay->job->output, entry.plan ? replay->plan : NULL, record);
        else if (!join(replay, record, err))
            return false;
    }
    if (interrupt_is_pending())
        return FAIL(err, "interrupted before the end of %s", replay->facts->path);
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
    bool sound = find_plan(&replay, err) && choose_interval(&replay, err) &&
                 stretch_parse_from(&info.timebase, replay.facts->first, job->start, job->length,
                                    &replay.stretch, err);

    info.kind = SOURCE_FILE;
    if (sound) {
        replay.counts = memory_new(replay.lines.count, sizeof *replay.counts);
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
    free(replay.lines.items);
    plan_free(replay.plan);
    diskette_close(diskette);
    return sound;
}
