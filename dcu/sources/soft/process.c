#include "dcu/sources/soft/process.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* A thread that was stopped halfway through an entry holds the whole source up for this long. */
#define PATIENCE_NS (500 * NS_PER_MS)

enum { BATCH = 256 };
/* In the life of a source. Joined with seven others, its ids still fit in 32 bits. */
enum { TAPS_MAX = 1 << 20 };

static const char *const level_names[] = { "off", "threshold", "summary", "histogram" };

/* As a name that needs no quotes in an expression. */
static char *name_of(const struct pt_header *header)
{
    char *name = memory_format("%s%.*s", isalpha((unsigned char)*header->program) ? "" : "_",
                               (int)sizeof header->program, header->program);

    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return name;
}

static struct pt_header read_header(struct process *process)
{
    struct pt_header header;

    mapping_read(&process->mapping, REGION_AT(header), &header, sizeof header);
    return header;
}

/* A probe that tells less than all must not pass for a quiet one. */
static void tell_of_levels(const struct tap *first, size_t count, struct event_queue *queue)
{
    if (count > 0)
        event_queue_note(queue, "%.200s%s at level %s", first->name,
                         count > 1 ? label_printf(" and %zu more are", count - 1).text : " is",
                         level_names[first->level]);
}

static void open_taps(struct process *process, bool newcomers, struct event_queue *queue)
{
    struct pt_header header = read_header(process);
    size_t count = MIN(header.slot_count, PT_SLOTS);
    size_t first_lowered = 0;
    size_t lowered = 0;

    while (process->taps.count < count && queue->out->lanes < TAPS_MAX * TAP_LANES) {
        struct tap tap =
            tap_open(&process->mapping, process->taps.count, process->name, newcomers, queue);

        if (tap.level < PT_HISTOGRAM && lowered++ == 0)
            first_lowered = process->taps.count;
        ARRAY_PUSH(process->taps, tap);
    }
    if (process->taps.count < count && !process->left_out)
        event_queue_note(queue,
                         "%s is not fully measured: the DCU has seen its limit of %s probes; "
                         "start it anew",
                         process->name, units_grouped(TAPS_MAX).text);
    process->left_out = process->taps.count < count;
    if (lowered > 0)
        tell_of_levels(&process->taps.items[first_lowered], lowered, queue);
    if (header.refused > 0 && process->refused == 0)
        event_queue_note(
            queue, "%s has probes that cannot be seen: it may have %d, with names of 1 to %d bytes",
            process->name, PT_SLOTS, PT_NAME_BYTES - 1);
    process->refused |= header.refused;
}

/* Leaves the log behind, and goes on from how things stand. Its later entries only repeat those. */
static void start_afresh(struct process *process, uint64_t at_ns, struct event_queue *queue)
{
    process->next = process->seen_head = mapping_word(&process->mapping, REGION_AT(head));
    for (size_t i = 0; i < process->taps.count; i++)
        tap_restate(&process->taps.items[i], &process->mapping, at_ns, queue);
}

/*
 * Ids come round again, a program that executes itself anew keeps its own, and those of two
 * containers may share one. The catalogue keeps the names of the dead, so none is given twice.
 */
static char *unique_name(const struct tree *names, const char *program, uint64_t pid)
{
    char *name = memory_format("%s.%" PRIu64, program, pid);

    for (unsigned copy = 2; tree_has_text(names, name); copy++) {
        free(name);
        name = memory_format("%s.%" PRIu64 "#%u", program, pid, copy);
    }
    return name;
}

static bool is_wanted(struct process *process, const struct look *look, struct event_queue *queue)
{
    struct pt_header header = read_header(process);

    if (header.magic != PT_MAGIC)
        return false;

    char *name = name_of(&header);
    char *given = memory_slice(header.program, strnlen(header.program, sizeof header.program));

    process->name = unique_name(look->names, name, header.pid);
    process->started_ns = MIN(header.started_ns, clock_now_ns());

    bool wanted = text_matches(look->pattern, name) || text_matches(look->pattern, given) ||
                  text_matches(look->pattern, process->name) ||
                  text_matches(look->pattern, label_printf("%s.%" PRIu64, name, header.pid).text);

    if (wanted)
        tree_add_text(look->names, process->name);
    if (wanted && header.version != PT_VERSION)
        event_queue_note(queue, "%s has probes of a later release; upgrade Probetop",
                         process->name);
    free(name);
    free(given);
    return wanted && header.version == PT_VERSION;
}

struct process *process_open(const struct look *look, const char *file_name,
                             struct event_queue *queue)
{
    struct process *process = NEW(struct process);

    process->file_name = memory_text(file_name);
    process->file = pt_open_file(look->folder, file_name);
    if (process->file < 0 && errno != ENOENT)
        event_queue_note(queue, "the probes in %.100s cannot be read: %s", file_name,
                         strerror(errno));
    process->known_ns = process->seen_ns = look->since_ns;
    process->followed = process->file >= 0 && (!look->first || !pt_has_ended(process->file)) &&
                        mapping_open(&process->mapping, process->file) &&
                        is_wanted(process, look, queue);
    if (!process->followed) {
        mapping_close(&process->mapping);
    } else if (look->first) {
        open_taps(process, false, queue);
        start_afresh(process, 0, queue);
        for (size_t i = 0; i < process->taps.count; i++)
            tap_read(&process->taps.items[i], &process->mapping, 0, queue);
    }
    return process;
}

void process_free(struct process *process)
{
    for (size_t i = 0; i < process->taps.count; i++)
        free(process->taps.items[i].name);
    mapping_close(&process->mapping);
    if (process->file >= 0)
        close(process->file);
    free(process->taps.items);
    free(process->name);
    free(process->file_name);
    free(process);
}

static void take_entry(struct process *process, struct pt_entry entry, uint64_t now_ns,
                       struct event_queue *queue)
{
    size_t index = entry.stamp >> 8 & 0xffff;
    uint64_t news = entry.stamp & 0xff;

    entry.time_ns = MIN(entry.time_ns, now_ns);
    if (index < process->taps.count && news <= PT_NEWS_OVER)
        tap_take(&process->taps.items[index], &entry, (enum pt_news)news, queue);
}

/* Takes the entries before `head`, as far as they are finished. False if any was overwritten. */
static bool read_log(struct process *process, uint64_t head, struct event_queue *queue)
{
    struct pt_entry entries[BATCH];

    while (process->next != head) {
        size_t place = process->next % PT_ENTRIES;
        size_t count = MIN(MIN(head - process->next, BATCH), PT_ENTRIES - place);

        mapping_read(&process->mapping, REGION_AT(entries) + place * sizeof *entries, entries,
                     count * sizeof *entries);
        if (head - process->next > PT_ENTRIES ||
            mapping_word(&process->mapping, REGION_AT(head)) - process->next > PT_ENTRIES)
            return false;

        uint64_t now_ns = clock_now_ns();

        for (size_t i = 0; i < count; i++, process->next++) {
            if (entries[i].stamp >> 24 != pt_stamp(process->next, 0, 0) >> 24)
                return true;
            take_entry(process, entries[i], now_ns, queue);
        }
    }
    return true;
}

static void take_log(struct process *process, bool ended, struct event_queue *queue)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t head = mapping_word(&process->mapping, REGION_AT(head));

    open_taps(process, true, queue);
    process->busy = head - process->next > PT_ENTRIES / 64;

    bool whole = read_log(process, head, queue);

    /* An entry that a program died in never happened, but those after it did. */
    while (whole && ended && process->next != head) {
        process->next++;
        whole = read_log(process, head, queue);
    }
    if (whole && process->next == head)
        process->known_ns = now_ns;
    else if (whole && head - process->next <= head - process->seen_head)
        process->known_ns = process->seen_ns;
    process->seen_head = head;
    process->seen_ns = now_ns;
    if (whole && now_ns - MIN(now_ns, process->known_ns) < PATIENCE_NS)
        return;

    /* The gap lasts until the levels have been read again, so that no edge falls between. */
    size_t loss = queue->waiting.count;

    event_queue_add(queue, (struct soft_event){ .time_ns = process->known_ns, .kind = SOFT_LOSS });
    start_afresh(process, now_ns, queue);
    queue->waiting.items[loss].value = clock_now_ns();
    process->known_ns = now_ns;
}

static void take_readings(struct process *process, uint64_t at_ns, struct event_queue *queue)
{
    const struct tap *first = NULL;
    size_t changed = 0;

    for (size_t i = 0; i < process->taps.count; i++) {
        struct tap *tap = &process->taps.items[i];

        if (!tap_read(tap, &process->mapping, at_ns, queue))
            continue;
        tap_restate(tap, &process->mapping, process->seen_ns, queue);
        first = changed++ ? first : tap;
    }
    tell_of_levels(first, changed, queue);
}

void process_poll(struct process *process, uint64_t reading_ns, struct event_queue *queue)
{
    if (process->ended_ns != 0)
        return;

    bool ended = reading_ns != 0 && (process->file < 0 || pt_has_ended(process->file));

    if (process->followed)
        take_log(process, ended, queue);
    if (process->followed && reading_ns != 0 && !process->mapping.broken)
        take_readings(process, reading_ns, queue);
    if (process->followed && process->mapping.broken)
        event_queue_note(queue, "%s is no longer measured: its file was cut short", process->name);
    if (!ended && !process->mapping.broken)
        return;
    process->ended_ns = clock_now_ns();
    process->busy = false;
    for (size_t i = 0; i < process->taps.count; i++)
        tap_silence(&process->taps.items[i], process->seen_ns, queue);
}

struct tap *process_find_tap(const struct process *process, uint32_t lane)
{
    for (size_t i = 0; i < process->taps.count; i++)
        if (lane - process->taps.items[i].lane < TAP_LANES)
            return &process->taps.items[i];
    return NULL;
}
