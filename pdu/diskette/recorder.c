#include "pdu/diskette/recorder.h"

#include <string.h>

#include "base/clock.h"
#include "pdu/diskette/volume/name_table.h"
#include "pdu/diskette/volume/paths.h"
#include "pdu/diskette/write/rotation.h"
#include "pdu/diskette/write/salvage.h"
#include "pdu/diskette/write/splice.h"
#include "pdu/os/worker.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/record_names.h"

/* The owner's turn comes first, since it commits between intervals and not in the midst of one. */
#define TEND_AFTER_NS (300 * NS_PER_MS)
#define TEND_UNASKED_AFTER_NS (400 * NS_PER_MS)
#define CHECKPOINT_AFTER_NS NS_PER_S
#define REPLACE_AFTER_NS (2 * NS_PER_S)

struct recorder {
    struct worker timer; /* its lock is over all the rest; each public function holds it */

    struct rotation rotation;
    struct buffer body;
    uint64_t started_ns, tended_ns, checkpointed_ns; /* by the monotonic clock */

    struct source_info info; /* of the source as it is now, without its texts */
    uint64_t opened_ns;      /* by the wall clock */
    uint64_t lead;           /* the longest interval that has been declared */
    uint64_t anchor, place;  /* this tick of the source is that tick of the diskette */

    bool resuming;    /* the gap before the first new entry is yet to be written */
    bool has_results; /* of some time, or a state or a kept frame */
    bool failed;
    struct error failure;
};

static bool is_valid(struct recorder *recorder)
{
    recorder->failed =
        recorder->failed || !db_check(&recorder->rotation.writer.db, &recorder->failure);
    return !recorder->failed;
}

/* If the file has gone, moved or been overwritten, it is saved elsewhere and the recording ends. */
static void commit(struct recorder *recorder)
{
    struct rotation *rotation = &recorder->rotation;

    if (!recorder->resuming) /* until then, it tells when the pause began */
        rotation->header.extent.written_ns = clock_wall_ns();
    volume_writer_commit(&rotation->writer, &rotation->header);
    is_valid(recorder);
    if (volume_writer_is_overwritten(&rotation->writer, &rotation->header)) {
        recorder->failed = true;
        salvage(rotation, &recorder->failure);
    } else if (!volume_writer_is_in_place(&rotation->writer)) {
        recorder->failed = true;
        if (volume_writer_rescue(&rotation->writer, &recorder->failure))
            replaced_discard(&rotation->replaced, &(struct error){ 0 });
    }
}

/* A file can be read again, so nothing is lost by keeping to the old diskette until its end. */
static bool is_safe_to_replace(const struct recorder *recorder)
{
    return recorder->timer.stopping ||
           (recorder->info.kind != SOURCE_FILE && recorder->has_results &&
            clock_now_ns() - recorder->started_ns >= REPLACE_AFTER_NS);
}

static void tend(struct recorder *recorder)
{
    struct rotation *rotation = &recorder->rotation;

    commit(recorder);
    recorder->tended_ns = clock_now_ns();
    if (!is_valid(recorder)) {
        rotation_undo(rotation, &recorder->failure);
        return;
    }
    if (is_safe_to_replace(recorder))
        recorder->failed = !replaced_discard(&rotation->replaced, &recorder->failure);
    if (!recorder->timer.stopping && rotation->header.extent.entries > 0 &&
        recorder->tended_ns - recorder->checkpointed_ns >= CHECKPOINT_AFTER_NS) {
        volume_writer_checkpoint(&rotation->writer);
        recorder->checkpointed_ns = recorder->tended_ns;
    }
}

/* The owner may be waiting for the clock, for a key, or for room in a pipe. */
static bool tend_unasked(void *context)
{
    struct recorder *recorder = context;

    worker_lock(&recorder->timer);

    uint64_t due_ns = recorder->tended_ns + TEND_UNASKED_AFTER_NS;

    if (clock_now_ns() < due_ns)
        worker_wait(&recorder->timer, due_ns);
    else if (!recorder->timer.stopping)
        tend(recorder);
    worker_unlock(&recorder->timer, false);
    return true;
}

static bool start_timer(struct recorder *recorder, struct error *err)
{
    int failure = worker_try_start(&recorder->timer, tend_unasked, recorder);

    if (failure == 0)
        return true;
    error_set(err, "cannot start a thread to record with: %s", strerror(failure));
    rotation_undo(&recorder->rotation, err);
    return false;
}

static void release(struct recorder *recorder)
{
    rotation_close(&recorder->rotation);
    buffer_free(&recorder->body);
    free(recorder);
}

struct recorder *recorder_open(const struct recorder_settings *settings, const char *source,
                               const struct source_info *info, const struct library *library,
                               struct error *err)
{
    struct recorder *recorder = NEW(struct recorder);
    const struct extent *extent = &recorder->rotation.header.extent;
    bool ok = rotation_open(&recorder->rotation, settings, source, info, library, err);

    recorder->resuming = extent->entries > 0 || extent->last > 0;
    recorder->info = *info;
    recorder->info.format = recorder->info.displays = "";
    recorder->opened_ns = clock_wall_ns();
    recorder->started_ns = recorder->tended_ns = clock_now_ns();
    if (ok && start_timer(recorder, err))
        return recorder;
    release(recorder);
    return NULL;
}

bool recorder_sync(struct recorder *recorder, struct error *err)
{
    worker_lock(&recorder->timer);
    if (!is_valid(recorder) || clock_now_ns() - recorder->tended_ns >= TEND_AFTER_NS)
        tend(recorder);

    bool ok = !recorder->failed;

    if (!ok)
        *err = recorder->failure;
    worker_unlock(&recorder->timer, false);
    return ok;
}

bool recorder_close(struct recorder *recorder, struct error *err)
{
    if (!recorder)
        return true;
    worker_stop(&recorder->timer);
    tend(recorder);

    bool ok = !recorder->failed;

    if (!ok)
        *err = recorder->failure;
    release(recorder);
    return ok;
}

/* The caller holds the lock. It fails the recording, and so gives the old one its name back. */
static bool spoil_if_unused(struct recorder *recorder)
{
    if (recorder->has_results || !recorder->rotation.replaced.name || !is_valid(recorder))
        return false;
    recorder->failed = !FAIL(&recorder->failure, "no results were recorded");
    return true;
}

bool recorder_close_if_used(struct recorder *recorder, struct error *err)
{
    if (recorder) {
        worker_lock(&recorder->timer);
        spoil_if_unused(recorder);
        worker_unlock(&recorder->timer, false);
    }
    return recorder_close(recorder, err);
}

void recorder_abandon(struct recorder *recorder, const struct notes *notes)
{
    struct error err;

    if (!recorder)
        return;
    worker_lock(&recorder->timer);

    bool told = recorder->failed;

    if (!spoil_if_unused(recorder))
        tend(recorder);
    if (!recorder->failed)
        replaced_leave(&recorder->rotation.replaced, recorder->rotation.name, notes);
    worker_unlock(&recorder->timer, false);
    if (!recorder_close(recorder, &err) && !told)
        notes_say(notes, "%s", err.text);
}

/* These three read only what the timer never changes. */

bool recorder_keeps_evidence(const struct recorder *recorder)
{
    return recorder->rotation.evidence_size > 0;
}

const char *recorder_path(const struct recorder *recorder)
{
    return recorder->rotation.path;
}

bool recorder_writes(const struct recorder *recorder, const char *path)
{
    char *volume = paths_path(path, recorder->rotation.header.number);
    struct stat file;
    bool writes = stat(recorder->rotation.path, &file) == 0 &&
                  (paths_leads_to(path, &file) || paths_leads_to(volume, &file));

    free(volume);
    return writes;
}

static void change_volume(struct recorder *recorder)
{
    commit(recorder);
    if (is_valid(recorder))
        recorder->failed = !rotation_advance(&recorder->rotation, &recorder->failure);
}

static void file_slot(struct recorder *recorder, struct slot slot)
{
    struct extent *extent = &recorder->rotation.header.extent;

    if (is_valid(recorder) && rotation_is_full(&recorder->rotation, strlen(slot.body)))
        change_volume(recorder);
    if (!is_valid(recorder))
        return;
    extent->first = extent->entries > 0 ? MIN(extent->first, slot.start) : slot.start;
    extent->last = slot.tick = MAX(extent->last, slot.start + slot.length);
    volume_writer_write(&recorder->rotation.writer, ++extent->entries, &slot);
}

static void begin_at(struct recorder *recorder, uint64_t tick)
{
    uint64_t last = recorder->rotation.header.extent.last;

    if (!recorder->resuming)
        return;
    recorder->resuming = false;
    recorder->anchor = tick;
    recorder->place = splice_place(&recorder->rotation.header, &recorder->info, recorder->anchor,
                                   recorder->opened_ns);
    if (recorder->place > last)
        file_slot(recorder, (struct slot){ .kind = ENTRY_GAP,
                                           .start = last,
                                           .length = recorder->place - last,
                                           .body = "the recorder was stopped" });
}

void recorder_begin_at(struct recorder *recorder, uint64_t tick)
{
    worker_lock(&recorder->timer);
    begin_at(recorder, tick);
    worker_unlock(&recorder->timer, false);
}

static uint64_t on_axis(const void *context, uint64_t tick)
{
    const struct recorder *recorder = context;

    if (tick < recorder->anchor)
        return recorder->place - MIN(recorder->place, recorder->anchor - tick);
    return add_saturating(recorder->place, tick - recorder->anchor);
}

/* Others borrow the record's arrays too, so it is a copy that is moved to the diskette's axis. */
static void encode_body(struct recorder *recorder, const struct plan *plan,
                        const struct record *record)
{
    struct record copy = *record;
    struct buffer room = { 0 };

    recorder->body.size = 0;
    if (record->clocked) {
        buffer_printf(&recorder->body,
                      "{\"cycles\":[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "],\"body\":", record->start,
                      record->end - record->start, record->covered);
        body_encode(&recorder->body, plan, record);
        buffer_add_text(&recorder->body, "}");
        return;
    }
    body_encode(&recorder->body, plan, record);
    if (records_of(plan)->move && recorder->place != recorder->anchor &&
        body_decode(buffer_text(&recorder->body), plan, &room, &copy)) {
        records_of(plan)->move(&copy, on_axis, recorder);
        recorder->body.size = 0;
        body_encode(&recorder->body, plan, &copy);
    }
    buffer_free(&room);
}

/* Its body is `text`, or if that is NULL, the results of the display numbered `display`. */
static void add_entry(struct recorder *recorder, enum entry_kind kind, size_t display,
                      struct record record, const char *text)
{
    struct time_range span = record_span(&record);
    uint64_t lead = span.start == span.end ? recorder->lead : 0;

    recorder->has_results |=
        kind == ENTRY_FRAME ||
        (kind == ENTRY_RECORD && (record.end > record.start || record.type == RECORD_STATE));
    /* Unless it was told, the first entry says; but intervals may have begun before a moment. */
    begin_at(recorder, span.start - MIN(span.start, lead));

    uint64_t start = on_axis(recorder, span.start);
    uint64_t length = on_axis(recorder, span.end) - start;

    if (!text) {
        encode_body(recorder, recorder->rotation.table.plans[display - 1], &record);
        text = buffer_text(&recorder->body);
    }
    file_slot(recorder,
              (struct slot){ 0, kind, display, start, length,
                             record.clocked ? length : MIN(record.covered, length), text });
}

/* The display's number, from 1, once it is on the diskette; 0 after a failure. */
static size_t enrol(struct recorder *recorder, const struct plan *plan, struct ratio bin)
{
    if (plan->columns.count == 0) /* its patterns have matched nothing yet */
        return 0;

    struct display_table *table = &recorder->rotation.table;
    size_t place = display_table_find(table, plan, bin);
    bool known = place < table->count;

    if (place == PLAN_UNITS && is_valid(recorder))
        recorder->failed =
            !FAIL(&recorder->failure, "%s has reached the limit of %d displays; use a new diskette",
                  recorder->rotation.name, PLAN_UNITS);
    if (!is_valid(recorder))
        return 0;
    if (known && !display_table_grow(table->plans[place], plan) &&
        (bin.num == 0 || table->bins[place].num != 0))
        return place + 1;
    if (!known)
        display_table_add(table, plan);
    table->bins[place] = bin;
    display_table_save(table, place, volume_writer_begin(&recorder->rotation.writer));
    recorder->rotation.header.extent.displays = table->count;
    return place + 1;
}

void recorder_declare(struct recorder *recorder, const struct plan *plan)
{
    worker_lock(&recorder->timer);
    if (!plan_interval_is_cycles(plan))
        recorder->lead = MAX(recorder->lead, ratio_ceil(plan->interval, 1));
    enrol(recorder, plan, RATIO(0, 1));
    worker_unlock(&recorder->timer, false);
}

bool recorder_accepts(struct recorder *recorder, const struct library *library, struct error *err)
{
    worker_lock(&recorder->timer);

    bool accepts = !is_valid(recorder) || rotation_accepts(&recorder->rotation, library, err);

    worker_unlock(&recorder->timer, false);
    return accepts;
}

void recorder_define(struct recorder *recorder, const struct library *library)
{
    worker_lock(&recorder->timer);
    if (is_valid(recorder))
        recorder->failed = !rotation_accepts(&recorder->rotation, library, &recorder->failure);
    if (is_valid(recorder))
        rotation_define(&recorder->rotation, library);
    worker_unlock(&recorder->timer, false);
}

void recorder_take(struct recorder *recorder, const struct plan *plan, const struct record *record)
{
    struct ratio bin = record->type == RECORD_SPECTRUM ? record->spectrum.bin : RATIO(0, 1);

    worker_lock(&recorder->timer);

    size_t display = plan ? enrol(recorder, plan, bin) : 0;

    if (display && plan_has_names(plan))
        name_table_learn(recorder->rotation.table.plans[display - 1], plan, record,
                         volume_writer_begin(&recorder->rotation.writer));

    if (!plan)
        add_entry(recorder, ENTRY_GAP, 0, *record, record->text ? record->text : "");
    else if (display != 0)
        add_entry(recorder, ENTRY_RECORD, display, *record, NULL);
    worker_unlock(&recorder->timer, false);
}

static void add_remark(struct recorder *recorder, enum entry_kind kind, uint64_t tick,
                       const char *body)
{
    worker_lock(&recorder->timer);
    add_entry(recorder, kind, 0, (struct record){ .start = tick, .end = tick }, body);
    worker_unlock(&recorder->timer, false);
}

void recorder_alert(struct recorder *recorder, uint64_t tick, const char *text)
{
    add_remark(recorder, ENTRY_ALERT, tick, text);
}

void recorder_keep_frame(struct recorder *recorder, uint64_t tick, const char *title,
                         const char *text)
{
    char *body = memory_format("%.*s\n%s", (int)strcspn(title, "\n"), title, text);

    add_remark(recorder, ENTRY_FRAME, tick, body);
    free(body);
}

static struct time_range range_on_axis(const struct recorder *recorder, struct time_range time)
{
    return (struct time_range){ on_axis(recorder, time.start), on_axis(recorder, time.end) };
}

bool recorder_wants_moment(struct recorder *recorder, const struct kept_moment *moment, bool over)
{
    struct kept_moment moved = *moment;

    worker_lock(&recorder->timer);
    moved.time = range_on_axis(recorder, moment->time);

    bool wants = is_valid(recorder) && !recorder->resuming &&
                 evidence_store_wants(&recorder->rotation.evidence, &moved, over);

    worker_unlock(&recorder->timer, false);
    return wants;
}

static void file_moment(struct recorder *recorder, const struct kept_moment *moment,
                        const struct packed_excerpt *excerpts, size_t count)
{
    struct rotation *rotation = &recorder->rotation;
    uint64_t bytes = 0;

    evidence_store_admits(&rotation->evidence, excerpts, count, &bytes);
    bytes += moment_bytes(moment);
    if (is_valid(recorder) && rotation_is_full(rotation, bytes))
        change_volume(recorder);
    if (!is_valid(recorder))
        return;
    evidence_store_add(&rotation->evidence, volume_writer_begin(&rotation->writer), moment,
                       excerpts, count);
    volume_writer_forget_size(&rotation->writer);
}

/* What came before an append began is left out: on the axis, that time is another run's. */
void recorder_keep_moment(struct recorder *recorder, const struct kept_moment *moment,
                          const struct wave_excerpt *excerpts, size_t count)
{
    ARRAY(struct packed_excerpt) packed = { 0 };
    struct kept_moment moved = *moment;

    worker_lock(&recorder->timer);
    moved.time = range_on_axis(recorder, moment->time);
    for (size_t i = 0; i < count; i++)
        if (excerpts[i].time.end > recorder->anchor)
            ARRAY_PUSH(packed, excerpt_pack(&excerpts[i], recorder->anchor, on_axis, recorder));
    file_moment(recorder, &moved, packed.items, packed.count);
    worker_unlock(&recorder->timer, false);
    for (size_t i = 0; i < packed.count; i++)
        packed_excerpt_free(&packed.items[i]);
    free(packed.items);
}
