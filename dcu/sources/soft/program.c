#include "dcu/sources/soft/program.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* A thread that was stopped halfway through an entry holds the whole source up for this long. */
#define PATIENCE_NS (500 * NS_PER_MS)

enum { BATCH = 256 };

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

static struct pt_header read_header(struct program *program)
{
    struct pt_header header;

    mapping_read(&program->mapping, REGION_AT(header), &header, sizeof header);
    return header;
}

/* A probe that tells less than all must not pass for a quiet one. */
static void tell_of_levels(const struct tap *first, size_t count, struct diary *diary)
{
    if (count > 0)
        diary_note(diary, "%.200s%s at level %s", first->name,
                   count > 1 ? label_printf(" and %zu more are", count - 1).text : " is",
                   level_names[first->level]);
}

static void open_taps(struct program *program, bool newcomers, struct diary *diary)
{
    struct pt_header header = read_header(program);
    size_t count = MIN(header.slot_count, PT_SLOTS);
    size_t first_lowered = 0;
    size_t lowered = 0;

    while (program->taps.count < count && diary->out->lanes + TAP_LANES <= CHUNK_LANES_MOST) {
        char *prefix = memory_format("%s.", program->name);
        struct tap tap = tap_open(&program->mapping, program->taps.count, prefix, newcomers, diary);

        if (tap.level < PT_HISTOGRAM && lowered++ == 0)
            first_lowered = program->taps.count;
        ARRAY_PUSH(program->taps, tap);
        free(prefix);
    }
    if (lowered > 0)
        tell_of_levels(&program->taps.items[first_lowered], lowered, diary);
    if (header.refused > 0 && program->refused == 0)
        diary_note(diary,
                   "%s has probes that cannot be seen: it may have %d, with names of 1 to %d bytes",
                   program->name, PT_SLOTS, PT_NAME_BYTES - 1);
    program->refused |= header.refused;
}

/* Leaves the log behind, and goes on from how things stand. Its later entries only repeat those. */
static void start_afresh(struct program *program, uint64_t at_ns, struct diary *diary)
{
    program->next = program->seen_head = mapping_word(&program->mapping, REGION_AT(head));
    for (size_t i = 0; i < program->taps.count; i++)
        tap_restate(&program->taps.items[i], &program->mapping, at_ns, diary);
}

static bool is_wanted(struct program *program, const char *pattern, struct diary *diary)
{
    struct pt_header header = read_header(program);

    if (header.magic != PT_MAGIC)
        return false;

    char *name = name_of(&header);
    char *given = memory_slice(header.program, strnlen(header.program, sizeof header.program));

    program->name = memory_format("%s.%" PRIu64, name, header.pid);
    program->started_ns = header.started_ns;

    bool wanted = text_matches(pattern, name) || text_matches(pattern, given) ||
                  text_matches(pattern, program->name);

    if (wanted && header.version != PT_VERSION)
        diary_note(diary, "%s has probes of a later release; upgrade Probetop", program->name);
    free(name);
    free(given);
    return wanted && header.version == PT_VERSION;
}

struct program *program_open(int folder, const char *file_name, const char *pattern, bool newcomer,
                             uint64_t since_ns, struct diary *diary)
{
    struct program *program = NEW(struct program);

    program->file_name = memory_text(file_name);
    program->file = pt_open_file(folder, file_name);
    if (program->file < 0 && errno != ENOENT)
        diary_note(diary, "the probes in %.100s cannot be read: %s", file_name, strerror(errno));
    program->known_ns = program->seen_ns = since_ns;
    program->followed = program->file >= 0 && (newcomer || !pt_has_ended(program->file)) &&
                        mapping_open(&program->mapping, program->file) &&
                        is_wanted(program, pattern, diary);
    if (!program->followed) {
        mapping_close(&program->mapping);
    } else if (!newcomer) {
        open_taps(program, false, diary);
        start_afresh(program, 0, diary);
        for (size_t i = 0; i < program->taps.count; i++)
            tap_read(&program->taps.items[i], &program->mapping, 0, diary);
    }
    return program;
}

void program_free(struct program *program)
{
    for (size_t i = 0; i < program->taps.count; i++)
        free(program->taps.items[i].name);
    mapping_close(&program->mapping);
    if (program->file >= 0)
        close(program->file);
    free(program->taps.items);
    free(program->name);
    free(program->file_name);
    free(program);
}

static void take_entry(struct program *program, struct pt_entry entry, uint64_t now_ns,
                       struct diary *diary)
{
    size_t index = entry.stamp >> 8 & 0xffff;
    uint64_t news = entry.stamp & 0xff;

    entry.time_ns = MIN(entry.time_ns, now_ns);
    if (index < program->taps.count && news <= PT_NEWS_OVER)
        tap_take(&program->taps.items[index], &entry, (enum pt_news)news, diary);
}

/* Takes the entries before `head`, as far as they are finished. False if any was overwritten. */
static bool read_log(struct program *program, uint64_t head, struct diary *diary)
{
    struct pt_entry entries[BATCH];

    while (program->next != head) {
        size_t place = program->next % PT_ENTRIES;
        size_t count = MIN(MIN(head - program->next, BATCH), PT_ENTRIES - place);

        mapping_read(&program->mapping, REGION_AT(entries) + place * sizeof *entries, entries,
                     count * sizeof *entries);
        if (head - program->next > PT_ENTRIES ||
            mapping_word(&program->mapping, REGION_AT(head)) - program->next > PT_ENTRIES)
            return false;

        uint64_t now_ns = clock_now_ns();

        for (size_t i = 0; i < count; i++, program->next++) {
            if (entries[i].stamp >> 24 != pt_stamp(program->next, 0, 0) >> 24)
                return true;
            take_entry(program, entries[i], now_ns, diary);
        }
    }
    return true;
}

static void take_log(struct program *program, bool ended, struct diary *diary)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t head = mapping_word(&program->mapping, REGION_AT(head));

    open_taps(program, true, diary);
    program->busy = head - program->next > PT_ENTRIES / 64;

    bool whole = read_log(program, head, diary);

    /* An entry that a program died in never happened, but those after it did. */
    while (whole && ended && program->next != head) {
        program->next++;
        whole = read_log(program, head, diary);
    }
    if (whole && program->next == head)
        program->known_ns = now_ns;
    else if (whole && head - program->next <= head - program->seen_head)
        program->known_ns = program->seen_ns;
    program->seen_head = head;
    program->seen_ns = now_ns;
    if (whole && now_ns - MIN(now_ns, program->known_ns) < PATIENCE_NS)
        return;

    /* The gap lasts until the levels have been read again, so that no edge falls between. */
    size_t loss = diary->waiting.count;

    diary_add(diary, (struct happening){ .time_ns = program->known_ns, .kind = HAPPENING_LOSS });
    start_afresh(program, now_ns, diary);
    diary->waiting.items[loss].value = clock_now_ns();
    program->known_ns = now_ns;
}

static void take_readings(struct program *program, uint64_t at_ns, struct diary *diary)
{
    const struct tap *first = NULL;
    size_t changed = 0;

    for (size_t i = 0; i < program->taps.count; i++) {
        struct tap *tap = &program->taps.items[i];

        if (!tap_read(tap, &program->mapping, at_ns, diary))
            continue;
        tap_restate(tap, &program->mapping, program->seen_ns, diary);
        first = changed++ ? first : tap;
    }
    tell_of_levels(first, changed, diary);
}

void program_poll(struct program *program, uint64_t reading_ns, struct diary *diary)
{
    if (program->ended_ns != 0)
        return;

    bool ended = reading_ns != 0 && (program->file < 0 || pt_has_ended(program->file));

    if (program->followed)
        take_log(program, ended, diary);
    if (program->followed && reading_ns != 0 && !program->mapping.broken)
        take_readings(program, reading_ns, diary);
    if (program->followed && program->mapping.broken)
        diary_note(diary, "%s is no longer measured: its file was cut short", program->name);
    if (!ended && !program->mapping.broken)
        return;
    program->ended_ns = clock_now_ns();
    program->busy = false;
    for (size_t i = 0; i < program->taps.count; i++)
        tap_silence(&program->taps.items[i], program->seen_ns, diary);
}

struct tap *program_find_tap(const struct program *program, uint32_t lane)
{
    for (size_t i = 0; i < program->taps.count; i++)
        if (lane - program->taps.items[i].lane < TAP_LANES)
            return &program->taps.items[i];
    return NULL;
}
