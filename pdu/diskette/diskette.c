#include "pdu/diskette/diskette.h"

#include <math.h>
#include <string.h>

#include "pdu/diskette/read/evidence.h"
#include "pdu/diskette/volume/paths.h"
#include "pdu/os/inputs.h"
#include "signals-lib/results/body.h"

/* An entry of a volume, by the volume's number, which stays true while older ones are reused. */
struct place {
    uint64_t number, id;
};

/* The entries that could not be read, and the ticks of the sound ones around them. */
struct loss {
    uint64_t number; /* of the first volume with any */
    uint64_t first_id, last_id;
    uint64_t from, to;
};

struct diskette {
    struct set set;
    struct contents contents;
    struct place next;
    uint64_t sought; /* intervals that end by this tick are passed over */
    struct buffer room;
    struct loss loss;
};

static void gather_contents(struct diskette *diskette)
{
    const struct set *set = &diskette->set;
    struct contents *contents = &diskette->contents;

    *contents = (struct contents){
        .path = set->name,
        .label = set->header.label,
        .source = set->header.source,
        .definitions = set->definitions,
        .info = set->header.info,
        .first = set->header.extent.last,
        .last = set->header.extent.last,
        .created_ns = set->header.set_id,
        .plans = set->table.plans,
        .plan_count = set->table.count,
        .volumes = set->members.count,
    };
    contents->info.length = contents->last;
    for (size_t i = 0; i < set->members.count; i++)
        contents->first = MIN(contents->first, set->members.items[i].extent.first);
}

static bool add_inputs(const struct diskette *diskette, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < diskette->set.members.count; i++) {
        char *volume = paths_path(diskette->set.name, diskette->set.members.items[i].number);

        ok = inputs_add(volume, INPUT_DISKETTE, diskette, err);
        free(volume);
    }
    return ok;
}

struct diskette *diskette_open(const char *path, struct error *err)
{
    struct diskette *diskette = NEW(struct diskette);

    if (!set_open(&diskette->set, path, err) || !add_inputs(diskette, err)) {
        diskette_close(diskette);
        return NULL;
    }
    gather_contents(diskette);
    diskette->next = (struct place){ diskette->set.members.items[0].number, 1 };
    return diskette;
}

void diskette_close(struct diskette *diskette)
{
    if (!diskette)
        return;
    inputs_forget(diskette);
    set_close(&diskette->set);
    buffer_free(&diskette->room);
    free(diskette);
}

const struct contents *diskette_contents(const struct diskette *diskette)
{
    return &diskette->contents;
}

bool diskette_refresh(struct diskette *diskette)
{
    bool grown = set_refresh(&diskette->set);

    gather_contents(diskette);
    return grown;
}

kept_moment_list diskette_moments(struct diskette *diskette)
{
    return set_moments(&diskette->set);
}

void diskette_each_excerpt(struct diskette *diskette, const char *row, excerpt_visitor *visit,
                           void *context)
{
    set_each_excerpt(&diskette->set, row, visit, context);
}

/* Damage */

/* The tick of the nearest sound entry beyond `id`, or else the volume's own end. */
static uint64_t tick_beyond(struct entry_reader *reader, const struct extent *extent, uint64_t *id,
                            enum search_direction direction)
{
    bool forward = direction == SEARCH_FORWARD;

    for (; forward ? *id < extent->entries : *id > 1; *id = forward ? *id + 1 : *id - 1) {
        const struct slot *slot = entry_reader_read(reader, forward ? *id + 1 : *id - 1, direction);

        if (slot)
            return slot->tick;
    }
    return forward ? extent->last : extent->first;
}

static void note_loss(struct diskette *diskette, struct entry_reader *reader,
                      const struct member *member, uint64_t id)
{
    struct loss *loss = &diskette->loss;

    if (loss->first_id == 0)
        *loss = (struct loss){ .number = member->number, .from = TICK_NEVER };
    else if (member->number == loss->number && id >= loss->first_id && id <= loss->last_id)
        return;

    uint64_t first_id = id;
    uint64_t last_id = id;
    uint64_t from = tick_beyond(reader, &member->extent, &first_id, SEARCH_BACKWARD);
    uint64_t to = tick_beyond(reader, &member->extent, &last_id, SEARCH_FORWARD);

    *loss = (struct loss){ member->number, first_id, last_id, MIN(loss->from, from),
                           MAX(loss->to, to) };
}

bool diskette_is_whole(const struct diskette *diskette, struct error *err)
{
    const struct timebase *base = &diskette->contents.info.timebase;
    const struct loss *loss = &diskette->loss;

    if (diskette->set.damaged) {
        *err = diskette->set.damage;
        return false;
    }
    if (loss->first_id == 0)
        return true;

    char *path = paths_path(diskette->set.name, loss->number);

    error_set(err,
              "%s is damaged: records between %s and %s cannot be read and are left out; those "
              "that are given passed their checksums",
              path, timebase_moment(base, loss->from).text, timebase_moment(base, loss->to).text);
    free(path);
    return false;
}

/* Entries */

/* Under a display's own clock, the entry has the source's ticks, and its body the cycles. */
static bool unpack_cycles(const char **body, struct record *record)
{
    u128 start = 0;
    u128 length = 0;
    u128 covered = 0;

    if (**body != '{' || !body_scan(body, &start) || !body_scan(body, &length) ||
        !body_scan(body, &covered) || covered > length || MAX(start, length) > UINT64_MAX ||
        start + length > UINT64_MAX)
        return false;
    record->span = record_span(record);
    record->clocked = true;
    record->start = (uint64_t)start;
    record->end = (uint64_t)(start + length);
    record->covered = (uint64_t)covered;
    *body = strchr(*body, '[');
    return *body != NULL;
}

static bool unpack(struct diskette *diskette, const struct slot *slot, const struct plan *plan,
                   struct entry *out)
{
    const char *body = slot->body;

    *out = (struct entry){ .kind = slot->kind, .tick = slot->tick, .plan = plan };
    out->record.start = slot->start;
    out->record.end = slot->start + slot->length;
    out->record.covered = slot->covered;
    switch (slot->kind) {
    case ENTRY_RECORD:
        out->record.unit = plan ? plan->unit : 0;
        return plan && (!plan_is_clocked(plan) || unpack_cycles(&body, &out->record)) &&
               body_decode(body, plan, &diskette->room, &out->record);
    case ENTRY_GAP:
        out->record.type = RECORD_GAP;
        out->record.text = slot->body;
        return true;
    case ENTRY_ALERT:
        out->text = slot->body;
        return true;
    case ENTRY_FRAME:
        diskette->room.size = 0;
        buffer_add(&diskette->room, slot->body, strcspn(slot->body, "\n"));
        out->title = buffer_text(&diskette->room);
        out->text = slot->body + diskette->room.size;
        out->text += *out->text == '\n';
        return true;
    }
    return false;
}

/* False for an entry that is damaged, or a record that does not concern `search`, if one is given.
 */
static bool read_entry(struct diskette *diskette, const struct member *member, uint64_t id,
                       enum search_direction direction, const struct search *search,
                       struct entry *out)
{
    const struct display_table *table = &diskette->set.table;
    struct entry_reader *reader = set_entry_reader(&diskette->set, member->number);
    const struct slot *slot = reader ? entry_reader_read(reader, id, direction) : NULL;
    const struct plan *plan = slot && slot->kind == ENTRY_RECORD && slot->display - 1 < table->count
                                  ? table->plans[slot->display - 1]
                                  : NULL;

    if (plan && search && !search_concerns(search, plan))
        return false;
    if (slot && unpack(diskette, slot, plan, out))
        return true;
    if (reader)
        note_loss(diskette, reader, member, id);
    return false;
}

/* The index of the first volume with this number or a higher one, or else of the newest. */
static size_t member_from(const struct set *set, uint64_t number)
{
    size_t low = 0;

    for (size_t high = set->members.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (set->members.items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of the first entry that is filed at `tick` or later; past the last if there is none. */
static struct place place_of(struct diskette *diskette, uint64_t tick)
{
    struct set *set = &diskette->set;
    const struct member *member = set->members.items;

    while (member + 1 < set->members.items + set->members.count && member->extent.last < tick)
        member++;

    struct entry_reader *reader = tick > 0 ? set_entry_reader(set, member->number) : NULL;

    return (struct place){ member->number,
                           reader ? entry_reader_find_tick(reader, member->extent.entries, tick)
                                  : 1 };
}

void diskette_seek(struct diskette *diskette, uint64_t tick)
{
    diskette->next = place_of(diskette, tick);
    diskette->sought = tick;
}

/* Moves on to a volume. True if others are missing before it, and then `out` is their gap. */
static bool enter_volume(struct diskette *diskette, const struct member *member, struct entry *out)
{
    const struct member *first = diskette->set.members.items;
    bool skips = member > first && member[-1].number + 1 != member->number &&
                 member[-1].extent.last < member->extent.first;

    diskette->next = (struct place){ member->number, 1 };
    if (skips)
        *out = (struct entry){ .kind = ENTRY_GAP,
                               .tick = member->extent.first,
                               .record = { .type = RECORD_GAP,
                                           .start = member[-1].extent.last,
                                           .end = member->extent.first,
                                           .text = "volumes are missing" } };
    return skips;
}

static bool is_before_sought(const struct diskette *diskette, const struct record *record)
{
    struct time_range span = record_span(record);

    return span.start < span.end && span.end <= diskette->sought;
}

bool diskette_next(struct diskette *diskette, struct entry *out)
{
    struct set *set = &diskette->set;
    struct place *next = &diskette->next;

    for (;;) {
        size_t index = member_from(set, next->number);
        const struct member *member = &set->members.items[index];
        bool found = false;

        if (member->number != next->number)
            found = enter_volume(diskette, member, out);
        else if (next->id <= member->extent.entries && set_entry_reader(set, member->number))
            found = read_entry(diskette, member, next->id++, SEARCH_FORWARD, NULL, out);
        else if (index + 1 < set->members.count)
            found = enter_volume(diskette, member + 1, out);
        else
            return false;
        if (found && !is_before_sought(diskette, &out->record))
            return true;
    }
}

/* Searching */

/* The id of the first match in one volume from `id` on, or back; 0 if there is none. */
static uint64_t find_in_volume(struct diskette *diskette, const struct member *member, uint64_t id,
                               enum search_direction direction, const struct search *search,
                               struct entry *out)
{
    bool remarks = search_is_for_remarks(search);
    struct entry_reader *reader = set_entry_reader(&diskette->set, member->number);

    for (; reader && id != 0; id = direction == SEARCH_FORWARD ? id + 1 : id - 1) {
        if (remarks)
            id = entry_reader_find_remark(reader, id, direction);
        if (id == 0 || id > member->extent.entries)
            break;
        if (read_entry(diskette, member, id, direction, search, out) && search_matches(search, out))
            return id;
    }
    return 0;
}

/* Moves `place` to the first match from there on, or back. */
static bool find_from(struct diskette *diskette, struct place *place,
                      enum search_direction direction, const struct search *search,
                      struct entry *out)
{
    const struct set *set = &diskette->set;
    bool forward = direction == SEARCH_FORWARD;

    for (size_t i = member_from(set, place->number); i < set->members.count;
         i = forward ? i + 1 : i - 1) {
        const struct member *member = &set->members.items[i];

        if (member->number != place->number)
            *place = (struct place){ member->number, forward ? 1 : member->extent.entries };
        place->id = find_in_volume(diskette, member, place->id, direction, search, out);
        if (place->id != 0)
            return true;
    }
    return false;
}

static bool find_worst(struct diskette *diskette, const struct search *search, struct entry *out)
{
    struct place worst = { 0 };
    double highest = -HUGE_VAL;

    for (struct place place = place_of(diskette, 0);
         find_from(diskette, &place, SEARCH_FORWARD, search, out); place.id++) {
        double value = search_value(search, out);
        bool is_short =
            worst.id && plan_has_lines(out->plan) && plan_record_is_short(out->plan, &out->record);

        if (value > highest && !is_short) {
            highest = value;
            worst = place;
        }
    }
    return worst.id != 0 && find_from(diskette, &worst, SEARCH_FORWARD, search, out);
}

bool diskette_find(struct diskette *diskette, const struct search *search, uint64_t from,
                   enum search_direction direction, struct entry *out)
{
    bool forward = direction == SEARCH_FORWARD;

    if (search_kind_of(search) == SEARCH_WORST)
        return find_worst(diskette, search, out);

    struct place place = place_of(diskette, forward && from > 0 ? add_saturating(from, 1) : from);

    place.id -= !forward;
    return find_from(diskette, &place, direction, search, out);
}
