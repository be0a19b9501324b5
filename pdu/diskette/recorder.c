#include "pdu/diskette/recorder.h"

#include <string.h>

#include "base/clock.h"
#include "pdu/diskette/changer.h"
#include "pdu/diskette/shelf.h"
#include "pdu/diskette/splice.h"
#include "signals-lib/results/body.h"

#define COMMIT_AFTER_NS (400 * NS_PER_MS)

struct recorder {
    struct changer changer;
    struct buffer body;
    uint64_t committed_ns; /* by the monotonic clock */

    bool resuming;           /* the gap before the first new entry is yet to be written */
    struct source_info info; /* of the source as it is now, without its texts */
    uint64_t opened_ns;      /* by the wall clock */
    uint64_t lead;           /* the longest interval that has been declared */
    uint64_t anchor, place;  /* this tick of the source is that tick of the diskette */

    bool failed;
    struct error failure;
};

static bool is_sound(struct recorder *recorder)
{
    recorder->failed =
        recorder->failed || !db_check(&recorder->changer.drive.db, &recorder->failure);
    return !recorder->failed;
}

static void commit(struct recorder *recorder)
{
    if (!recorder->resuming) /* until then, it tells when the pause began */
        recorder->changer.header.extent.written_ns = wall_clock_ns();
    drive_commit(&recorder->changer.drive, &recorder->changer.header);
    recorder->committed_ns = clock_now_ns();
}

static void release(struct recorder *recorder)
{
    changer_close(&recorder->changer);
    buffer_free(&recorder->body);
    free(recorder);
}

struct recorder *recorder_open(const struct recorder_settings *settings, const char *source,
                               const struct source_info *info, const struct library *library,
                               struct error *err)
{
    struct recorder *recorder = NEW(struct recorder);

    if (!changer_open(&recorder->changer, settings, source, info, library, err)) {
        release(recorder);
        return NULL;
    }
    recorder->resuming =
        recorder->changer.header.extent.entries > 0 || recorder->changer.header.extent.last > 0;
    recorder->info = *info;
    recorder->info.format = recorder->info.displays = "";
    recorder->opened_ns = wall_clock_ns();
    return recorder;
}

bool recorder_sync(struct recorder *recorder, struct error *err)
{
    if (is_sound(recorder) && drive_is_dirty(&recorder->changer.drive) &&
        clock_now_ns() - recorder->committed_ns >= COMMIT_AFTER_NS)
        commit(recorder);
    if (!is_sound(recorder))
        *err = recorder->failure;
    return !recorder->failed;
}

bool recorder_close(struct recorder *recorder, struct error *err)
{
    if (!recorder)
        return true;
    commit(recorder);

    bool sound = recorder_sync(recorder, err);

    release(recorder);
    return sound;
}

const char *recorder_path(const struct recorder *recorder)
{
    return recorder->changer.path;
}

bool recorder_writes(const struct recorder *recorder, const char *path)
{
    char *volume = shelf_path(path, recorder->changer.header.number);
    bool writes = shelf_is_input(path, recorder->changer.path) ||
                  shelf_is_input(volume, recorder->changer.path);

    free(volume);
    return writes;
}

static void change_volume(struct recorder *recorder)
{
    commit(recorder);
    if (is_sound(recorder))
        recorder->failed = !changer_advance(&recorder->changer, &recorder->failure);
}

static void file_slot(struct recorder *recorder, struct slot slot)
{
    struct extent *extent = &recorder->changer.header.extent;

    if (is_sound(recorder) && changer_is_full(&recorder->changer, &slot))
        change_volume(recorder);
    if (!is_sound(recorder))
        return;
    extent->first = extent->entries > 0 ? MIN(extent->first, slot.start) : slot.start;
    extent->last = slot.tick = MAX(extent->last, slot.start + slot.length);
    drive_write(&recorder->changer.drive, ++extent->entries, &slot);
}

void recorder_begin_at(struct recorder *recorder, uint64_t tick)
{
    uint64_t last = recorder->changer.header.extent.last;

    if (!recorder->resuming)
        return;
    recorder->resuming = false;
    recorder->anchor = tick;
    recorder->place = splice_place(&recorder->changer.header, &recorder->info, recorder->anchor,
                                   recorder->opened_ns);
    if (recorder->place > last)
        file_slot(recorder, (struct slot){ .kind = ENTRY_GAP,
                                           .start = last,
                                           .length = recorder->place - last,
                                           .body = "the recorder was stopped" });
}

static uint64_t on_axis(const void *context, uint64_t tick)
{
    const struct recorder *recorder = context;

    if (tick < recorder->anchor)
        return recorder->place - MIN(recorder->place, recorder->anchor - tick);
    return add_saturating(recorder->place, tick - recorder->anchor);
}

/* Its body is `text`, or if that is NULL, the results of the display numbered `display`. */
static void add_entry(struct recorder *recorder, enum entry_kind kind, size_t display,
                      struct record record, const char *text)
{
    uint64_t lead = record.start == record.end ? recorder->lead : 0;

    /* Unless it was told, the first entry says; but intervals may have begun before a moment. */
    recorder_begin_at(recorder, record.start - MIN(record.start, lead));

    uint64_t start = on_axis(recorder, record.start);
    uint64_t length = on_axis(recorder, record.end) - start;

    if (!text) {
        const struct plan *plan = recorder->changer.roster.plans[display - 1];

        if (records_of(plan)->move)
            records_of(plan)->move(&record, on_axis, recorder);
        recorder->body.size = 0;
        body_encode(&recorder->body, plan, &record);
        text = buffer_text(&recorder->body);
    }
    file_slot(recorder,
              (struct slot){ 0, kind, display, start, length, MIN(record.covered, length), text });
}

/* The display's number, from 1, once it is on the diskette; 0 after a failure. */
static size_t enrol(struct recorder *recorder, const struct plan *plan, struct ratio bin)
{
    if (plan->columns.count == 0) /* its patterns have matched nothing yet */
        return 0;

    struct roster *roster = &recorder->changer.roster;
    size_t place = roster_find(roster, plan, bin);
    bool known = place < roster->count;

    if (place == PLAN_UNITS && is_sound(recorder))
        recorder->failed =
            !FAIL(&recorder->failure, "%s has reached the limit of %d displays; use a new diskette",
                  recorder->changer.name, PLAN_UNITS);
    if (!is_sound(recorder))
        return 0;
    if (known && !roster_grow(roster, place, plan) &&
        (bin.num == 0 || roster->bins[place].num != 0))
        return place + 1;
    if (!known)
        roster_add(roster, plan);
    roster->bins[place] = bin;
    roster_save(roster, place, drive_begin(&recorder->changer.drive));
    recorder->changer.header.extent.displays = roster->count;
    return place + 1;
}

void recorder_declare(struct recorder *recorder, const struct plan *plan)
{
    recorder->lead = MAX(recorder->lead, ratio_ceil(plan->interval, 1));
    enrol(recorder, plan, RATIO(0, 1));
}

bool recorder_accepts(struct recorder *recorder, const struct library *library, struct error *err)
{
    return !is_sound(recorder) || changer_accepts(&recorder->changer, library, err);
}

void recorder_define(struct recorder *recorder, const struct library *library)
{
    if (!recorder_accepts(recorder, library, &recorder->failure))
        recorder->failed = true;
    if (is_sound(recorder))
        changer_define(&recorder->changer, library);
}

void recorder_take(struct recorder *recorder, const struct plan *plan, const struct record *record)
{
    struct ratio bin = record->type == RECORD_SPECTRUM ? record->spectrum.bin : RATIO(0, 1);
    size_t display = plan ? enrol(recorder, plan, bin) : 0;

    if (!plan)
        add_entry(recorder, ENTRY_GAP, 0, *record, record->text ? record->text : "");
    else if (display != 0)
        add_entry(recorder, ENTRY_RECORD, display, *record, NULL);
}

void recorder_alert(struct recorder *recorder, uint64_t tick, const char *text)
{
    add_entry(recorder, ENTRY_ALERT, 0, (struct record){ .start = tick, .end = tick }, text);
}

void recorder_keep_frame(struct recorder *recorder, uint64_t tick, const char *title,
                         const char *text)
{
    char *body = memory_format("%.*s\n%s", (int)strcspn(title, "\n"), title, text);

    add_entry(recorder, ENTRY_FRAME, 0, (struct record){ .start = tick, .end = tick }, body);
    free(body);
}
