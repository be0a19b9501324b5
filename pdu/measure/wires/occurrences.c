#include "pdu/measure/wires/occurrences.h"

#include <string.h>

#include "base/date.h"
#include "pdu/measure/wires/recent.h"
#include "pdu/os/interrupt.h"

enum {
    FILES_AFTER_INTERRUPT = 32, /* so that a flood of triggers does not hold up Ctrl-C */
    RECORDS_BETWEEN_CHECKS = 1 << 14,
};

struct occurrences {
    struct occurrence_settings settings;
    ARRAY(uint64_t) triggers;
    size_t first;          /* the oldest trigger that has no file yet */
    struct writer *writer; /* of that, once the waveform has gone past its start; else NULL */
    struct recent recent;
    struct time_range gap; /* the last one */
    struct error gap_reason;
    uint64_t records, files, late_files, left_out;
};

struct occurrences *occurrences_new(const struct occurrence_settings *settings)
{
    struct occurrences *occurrences = NEW(struct occurrences);

    occurrences->settings = *settings;
    occurrences->recent = recent_of(waveform_lines(&settings->waveform), settings->backlog);
    return occurrences;
}

void occurrences_free(struct occurrences *occurrences)
{
    if (!occurrences)
        return;
    writer_free(occurrences->writer);
    recent_free(&occurrences->recent);
    free(occurrences->triggers.items);
    free(occurrences);
}

static struct time_range window_around(const struct occurrence_settings *settings, uint64_t tick)
{
    return (struct time_range){ MAX(settings->range.start, tick - MIN(tick, settings->before)),
                                MIN(settings->range.end, add_saturating(tick, settings->after)) };
}

struct time_range occurrences_window(const struct occurrences *occurrences)
{
    if (occurrences->first == occurrences->triggers.count)
        return (struct time_range){ TICK_NEVER, TICK_NEVER };
    return window_around(&occurrences->settings, occurrences->triggers.items[occurrences->first]);
}

static void take_gap(struct occurrences *occurrences, struct time_range gap, const char *reason)
{
    occurrences->gap = gap;
    error_set(&occurrences->gap_reason, "%s", reason);
}

/* What a format has to say of its files is said of the first. */
static bool begin_file(struct occurrences *occurrences, struct error *err)
{
    const struct occurrence_settings *settings = &occurrences->settings;
    struct time_range window = occurrences_window(occurrences);
    struct waveform waveform = settings->waveform;
    uint64_t kept_from = recent_start(&occurrences->recent);

    waveform.start = window.start;
    waveform.trigger = occurrences->triggers.items[occurrences->first];
    occurrences->writer = writer_new(file_series_next(settings->files), false,
                                     occurrences->files == 0 ? settings->notes : NULL, err);
    if (!occurrences->writer || !writer_begin(occurrences->writer, &waveform, err))
        return false;
    if (kept_from > window.start && kept_from != TICK_NEVER && kept_from > occurrences->gap.end)
        take_gap(occurrences, (struct time_range){ window.start, kept_from },
                 "no longer in the backlog; raise --backlog");
    return recent_replay(&occurrences->recent, window, NULL, 0, occurrences->writer, err);
}

static void announce(const struct occurrences *occurrences, const char *path, uint64_t trigger)
{
    const struct source_info *info = occurrences->settings.info;
    struct time_range window = window_around(&occurrences->settings, trigger);
    struct label date = date_utc(date_of_tick(info->utc_ns, &info->timebase, trigger), 3);
    bool has_gap = occurrences->gap.end > window.start && occurrences->gap.start < window.end;

    notes_say(occurrences->settings.notes, "%s: triggered at %s%s%s%s%s", path,
              cycle_times_moment(info->cycle_times, &info->timebase, trigger).text,
              *date.text ? ", " : "", date.text, has_gap ? "; it has a gap: " : "",
              has_gap ? occurrences->gap_reason.text : "");
}

/* It may have been interrupted in a flood of them. */
static void drop_first(struct occurrences *occurrences)
{
    size_t left = occurrences->triggers.count - ++occurrences->first;

    if (interrupt_is_pending() && ++occurrences->late_files > FILES_AFTER_INTERRUPT) {
        occurrences->left_out += left;
        occurrences->first += left;
        left = 0;
    }
    if (left > occurrences->first)
        return;
    memmove(occurrences->triggers.items, occurrences->triggers.items + occurrences->first,
            left * sizeof(uint64_t));
    occurrences->triggers.count = left;
    occurrences->first = 0;
}

static bool complete_file(struct occurrences *occurrences, uint64_t end, struct error *err)
{
    struct file_series *files = occurrences->settings.files;
    char *path = memory_text(file_series_next(files));
    bool ok = (occurrences->writer || begin_file(occurrences, err)) &&
              writer_finish(occurrences->writer, end, err) && file_series_add(files, err);

    if (ok)
        announce(occurrences, path, occurrences->triggers.items[occurrences->first]);
    free(path);
    writer_free(occurrences->writer);
    occurrences->writer = NULL;
    occurrences->files++;
    drop_first(occurrences);
    return ok;
}

void occurrences_add(struct occurrences *occurrences, uint64_t trigger)
{
    ARRAY_PUSH(occurrences->triggers, trigger);
}

static void keep(struct occurrences *occurrences, const struct record *record)
{
    size_t next = occurrences->first + (occurrences->writer != NULL);
    uint64_t trigger = next < occurrences->triggers.count
                           ? MIN(occurrences->triggers.items[next], record->start)
                           : record->start;

    if (record->type == RECORD_GAP)
        take_gap(occurrences, (struct time_range){ record->start, record->end }, record->text);
    recent_add(&occurrences->recent, record);
    recent_forget(&occurrences->recent, window_around(&occurrences->settings, trigger).start);
}

bool occurrences_take(struct occurrences *occurrences, const struct record *record,
                      struct error *err)
{
    struct time_range window;

    while ((window = occurrences_window(occurrences)).end <= record->start)
        if (!complete_file(occurrences, window.end, err))
            return false;
    if (!occurrences->writer && window.start < record->start && !begin_file(occurrences, err))
        return false;
    keep(occurrences, record);
    if (!occurrences->writer)
        return true;
    return writer_take(occurrences->writer, record, err) &&
           (++occurrences->records % RECORDS_BETWEEN_CHECKS != 0 ||
            file_series_check_size(occurrences->settings.files, writer_size(occurrences->writer),
                                   err));
}

bool occurrences_finish(struct occurrences *occurrences, uint64_t end, struct error *err)
{
    for (struct time_range window; (window = occurrences_window(occurrences)).start != TICK_NEVER;)
        if (!complete_file(occurrences, CLAMP(end, window.start + 1, window.end), err))
            return false;
    if (occurrences->files == 0)
        notes_say(occurrences->settings.notes, "the trigger has not come, so nothing was written");
    return occurrences->left_out == 0 ||
           FAIL(err, "interrupted, and the last %s occurrences were not written",
                units_grouped(occurrences->left_out).text);
}
