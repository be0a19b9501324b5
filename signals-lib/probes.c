#include "signals-lib/probes.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/tree.h"

enum { NAMES_SHOWN = 6 };

#define SCOPE_ENDS "./|"

struct entry {
    struct probe probe;
    char *name, *other_name;
    uint32_t place; /* in the catalogue */
    int32_t copy;   /* 1 for the first of its name */
    bool gone;
};

struct probes {
    ARRAY(struct entry) entries;
    ARRAY(uint32_t) sorted;  /* by name, then scalars before vectors, then by bit number */
    ARRAY(uint32_t) present; /* those that have not gone */
    uint64_t pins;
    struct tree named;
};

/* A vector whose values have names. */
struct named {
    uint32_t id;
    struct value_names *names;
};

/* A name taken apart: "top.a[3]#2". */
struct parts {
    size_t base_length;
    bool indexed;
    int32_t index;
    int32_t copy;
};

static int compare_named(const void *first, const void *second)
{
    return COMPARE(((const struct named *)first)->id, ((const struct named *)second)->id);
}

static void free_named(void *item)
{
    value_names_free(((struct named *)item)->names);
    free(item);
}

struct probes *probes_new(void)
{
    struct probes *probes = NEW(struct probes);

    probes->named.compare = compare_named;
    return probes;
}

static struct value_names *make_names(struct probes *probes, uint32_t id)
{
    struct named *named = tree_find(&probes->named, &(struct named){ .id = id });

    if (!named) {
        named = NEW(struct named);
        *named = (struct named){ id, value_names_new(NAMES_OF_VALUES) };
        tree_add(&probes->named, named);
    }
    return named->names;
}

void probes_name_value(struct probes *probes, uint32_t id, uint64_t value, const char *text)
{
    value_names_add(make_names(probes, id), (struct value_name){ value, value, value, text });
}

struct value_names *probes_value_names(const struct probes *probes, const struct probe *probe)
{
    const struct named *named = tree_find(&probes->named, &(struct named){ .id = probe->id });

    return named && probe->kind != PROBE_NUMBER ? named->names : NULL;
}

void probes_free(struct probes *probes)
{
    if (!probes)
        return;
    for (size_t i = 0; i < probes->entries.count; i++) {
        free(probes->entries.items[i].name);
        free(probes->entries.items[i].other_name);
    }
    tree_free(&probes->named, free_named);
    free(probes->entries.items);
    free(probes->sorted.items);
    free(probes->present.items);
    free(probes);
}

const struct probe *probes_find_text(const struct probes *probes, const struct value_names *names)
{
    for (size_t i = 0; names && i < probes->entries.count; i++) {
        const struct probe *probe = &probes->entries.items[i].probe;

        if (probe->is_text && probes_value_names(probes, probe) == names)
            return probe;
    }
    return NULL;
}

/* Takes `open`, a number as printf() writes it, and `close` off the end of the base. */
static bool take_number(const char *name, struct parts *parts, char open, const char *close,
                        int32_t *out)
{
    const char *at = memrchr(name, open, parts->base_length);

    if (!at || at == name)
        return false;

    long number = strtol(at + 1, NULL, 10);
    struct label written = label_printf("%c%" PRId32 "%s", open, (int32_t)number, close);

    if (strlen(written.text) != parts->base_length - (size_t)(at - name) ||
        !text_starts_with(at, written.text))
        return false;
    parts->base_length = (size_t)(at - name);
    *out = (int32_t)number;
    return true;
}

/* The ways to read a name: which numbers to take off its end. Ranges write a#2[3] for a[3]#2. */
static const char *const readings[] = { "", "[", "#", "#[", "[#" };

static bool read_name(const char *name, const char *reading, struct parts *parts)
{
    *parts =
        (struct parts){ .base_length = strlen(name), .indexed = strchr(reading, '['), .copy = 1 };
    for (; *reading; reading++)
        if (*reading == '[' ? !take_number(name, parts, '[', "]", &parts->index)
                            : !take_number(name, parts, '#', "", &parts->copy) || parts->copy < 2)
            return false;
    return true;
}

static void take_farewell(struct probes *probes, const char *prefix)
{
    size_t kept = 0;

    for (size_t i = 0; i < probes->present.count; i++) {
        struct entry *entry = &probes->entries.items[probes->present.items[i]];

        entry->gone = text_starts_with(entry->name, prefix);
        if (!entry->gone)
            probes->present.items[kept++] = entry->place;
        else if (PROBE_WIRES >> entry->probe.kind & 1)
            probes->pins -= probe_width(&entry->probe);
    }
    probes->present.count = kept;
}

void probes_add(struct probes *probes, const struct probe *probe)
{
    struct entry entry = { .probe = *probe, .place = (uint32_t)probes->entries.count, .copy = 1 };
    struct parts parts;

    if (!probe->vector && read_name(probe->name, "[", &parts)) {
        entry.probe.vector = true;
        entry.probe.left = entry.probe.right = parts.index;
    } else {
        parts.base_length = strlen(probe->name);
    }
    entry.probe.name = entry.name = memory_slice(probe->name, parts.base_length);
    entry.probe.other_name = entry.other_name = memory_text(probe->other_name);
    ARRAY_PUSH(probes->entries, entry);
    ARRAY_PUSH(probes->present, entry.place);
    probes->pins += PROBE_WIRES >> probe->kind & 1 ? probe_width(probe) : 0;
    if (probe->is_text)
        make_names(probes, probe->id);
    if (probe->kind == PROBE_FAREWELL)
        take_farewell(probes, probe->name);
}

static int32_t lowest(const struct entry *entry)
{
    return MIN(entry->probe.left, entry->probe.right);
}

static int32_t highest(const struct entry *entry)
{
    return MAX(entry->probe.left, entry->probe.right);
}

static struct entry *sorted_entry(const struct probes *probes, size_t rank)
{
    return &probes->entries.items[probes->sorted.items[rank]];
}

static int compare_entries(const void *first, const void *second, void *entries)
{
    const struct entry *a = (const struct entry *)entries + *(const uint32_t *)first;
    const struct entry *b = (const struct entry *)entries + *(const uint32_t *)second;
    int order = strcmp(a->name, b->name);

    if (order == 0)
        order = COMPARE(a->probe.vector, b->probe.vector);
    if (order == 0)
        order = COMPARE(lowest(a), lowest(b));
    return order ? order : COMPARE(a->place, b->place);
}

void probes_index(struct probes *probes)
{
    size_t count = probes->entries.count;
    int32_t reach = 0;

    ARRAY_RESERVE(probes->sorted, count);
    for (; probes->sorted.count < count; probes->sorted.count++)
        probes->sorted.items[probes->sorted.count] = (uint32_t)probes->sorted.count;
    qsort_r(probes->sorted.items, count, sizeof(uint32_t), compare_entries, probes->entries.items);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = sorted_entry(probes, i);
        const struct entry *before = i > 0 ? sorted_entry(probes, i - 1) : NULL;
        bool repeats = before && strcmp(before->name, entry->name) == 0 &&
                       before->probe.vector == entry->probe.vector && lowest(entry) <= reach;

        entry->copy = repeats ? before->copy + 1 : 1;
        reach = repeats ? MAX(reach, highest(entry)) : highest(entry);
    }
}

size_t probes_entry_count(const struct probes *probes)
{
    return probes->entries.count;
}

const struct probe *probes_entry(const struct probes *probes, size_t entry)
{
    return &probes->entries.items[entry].probe;
}

bool probes_is_gone(const struct probes *probes, size_t entry)
{
    return probes->entries.items[entry].gone;
}

uint64_t probes_pin_count(const struct probes *probes)
{
    return probes->pins;
}

bool probes_next_of(const struct probes *probes, unsigned kinds, struct pin *pin)
{
    if (pin->bit > 0) {
        pin->bit--;
        return true;
    }
    while (++pin->entry < probes->entries.count) {
        if (kinds >> probes_entry(probes, pin->entry)->kind & 1) {
            pin->bit = probe_width(probes_entry(probes, pin->entry)) - 1;
            return true;
        }
    }
    return false;
}

bool probes_next(const struct probes *probes, struct pin *pin)
{
    while (probes_next_of(probes, PROBE_WIRES, pin))
        if (!probes_is_gone(probes, pin->entry))
            return true;
    return false;
}

uint32_t probes_id(const struct probes *probes, struct pin pin)
{
    return probes_entry(probes, pin.entry)->id + pin.bit;
}

static const char *write_name(const struct entry *entry, bool indexed, int64_t index,
                              struct buffer *out)
{
    out->size = 0;
    buffer_add_text(out, entry->name);
    if (indexed)
        buffer_printf(out, "[%" PRId64 "]", index);
    if (entry->copy > 1)
        buffer_printf(out, "#%" PRId32, entry->copy);
    return buffer_text(out);
}

const char *probes_name(const struct probes *probes, struct pin pin, struct buffer *out)
{
    const struct entry *entry = &probes->entries.items[pin.entry];
    int64_t step = entry->probe.left < entry->probe.right ? -1 : 1;

    return write_name(entry, entry->probe.vector, entry->probe.right + step * pin.bit, out);
}

const char *probes_entry_name(const struct probes *probes, size_t entry, struct buffer *out)
{
    const struct entry *found = &probes->entries.items[entry];

    if (probe_width(&found->probe) == 1)
        return write_name(found, found->probe.vector, found->probe.left, out);
    write_name(found, false, 0, out);
    buffer_printf(out, "[%" PRId32 ":%" PRId32 "]", found->probe.left, found->probe.right);
    return buffer_text(out);
}

static int compare_base(const struct entry *entry, const char *name, size_t length)
{
    int order = strncmp(entry->name, name, length);

    return order ? order : entry->name[length] != '\0';
}

/* The place in `sorted` of the first entry whose name, compared, gives at least `least`. */
static size_t search(const struct probes *probes, const char *name, size_t length, int least)
{
    size_t low = 0;
    size_t high = probes->sorted.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (compare_base(sorted_entry(probes, middle), name, length) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool fits(const struct entry *entry, const struct parts *parts)
{
    return entry->copy == parts->copy &&
           (!parts->indexed || (entry->probe.vector && parts->index >= lowest(entry) &&
                                parts->index <= highest(entry)));
}

/* A vector that was declared in pieces is put together, its highest numbers first. */
static bool find_parts(const struct probes *probes, const char *name, const struct parts *parts,
                       pin_list *out)
{
    size_t first = search(probes, name, parts->base_length, 0);
    size_t had = out->count;

    for (size_t i = search(probes, name, parts->base_length, 1); i-- > first;) {
        const struct entry *entry = sorted_entry(probes, i);

        if (!fits(entry, parts))
            continue;
        if (!entry->probe.vector)
            out->count = had;
        if (parts->indexed)
            ARRAY_PUSH(*out,
                       { entry->place, (uint32_t)labs((long)parts->index - entry->probe.right) });
        for (uint32_t bit = probe_width(&entry->probe); !parts->indexed && bit-- > 0;)
            ARRAY_PUSH(*out, { entry->place, bit });
    }
    return out->count > had;
}

bool probes_find(const struct probes *probes, const char *name, pin_list *out)
{
    struct parts parts;

    for (size_t way = 0; way < COUNT_OF(readings); way++)
        if (read_name(name, readings[way], &parts) && find_parts(probes, name, &parts, out))
            return true;
    return false;
}

/*
 * Whether only scopes stand before `tail`. Simulators end one with a dot, Vivado with a slash, and
 * Quartus with a bar. A slash that starts a name, as in /RD, says that it is active low.
 */
static bool follows_scope(const char *name, const char *tail)
{
    if (tail == name || tail[-1] == '.' || tail[-1] == '|')
        return true;
    return tail[-1] == '/' &&
           (tail - 1 == name ? strchr(tail, '/') != NULL : !strchr(SCOPE_ENDS, tail[-2]));
}

/* The end of `name`, from a scope's start, that has about `length` bytes. */
static const char *tail_of(const char *name, size_t length)
{
    const char *tail = name;

    for (const char *end = strpbrk(name, SCOPE_ENDS); end && strlen(end + 1) + 2 >= length;
         end = strpbrk(end + 1, SCOPE_ENDS))
        tail = follows_scope(name, end + 1) ? end + 1 : tail;
    return tail;
}

/* With `unescaped`, the backslashes of escaped names, as in "tb.\mem[0]", may be left out. */
static bool matches_loosely(const struct entry *entry, const char *name, const struct parts *parts,
                            bool unescaped)
{
    const char *tail = entry->name + strlen(entry->name);

    if (entry->gone || !fits(entry, parts))
        return false;
    if (entry->other_name && strcasecmp(entry->other_name, name) == 0)
        return true;
    for (size_t left = parts->base_length; left > 0; tail--) {
        if (tail > entry->name && strncasecmp(tail - 1, name + left - 1, 1) == 0)
            left--;
        else if (tail == entry->name || !unescaped || tail[-1] != '\\')
            return false;
    }
    return follows_scope(entry->name, tail) ||
           (unescaped && tail[-1] == '\\' && follows_scope(entry->name, tail - 1));
}

static void add_to_list(struct buffer *list, size_t place, const char *name)
{
    if (place < NAMES_SHOWN)
        buffer_printf(list, "%s\"%.120s\"", place ? ", " : "", name);
}

static void suggest(const struct probes *probes, const char *name, struct error *err)
{
    struct buffer list = { 0 };
    struct buffer other = { 0 };
    struct parts parts;
    size_t best = SIZE_MAX;
    size_t found = 0;
    char *base =
        memory_slice(name, read_name(name, "[", &parts) ? parts.base_length : strlen(name));

    for (size_t i = 0; i < probes->entries.count; i++) {
        const struct entry *entry = &probes->entries.items[i];
        size_t distance = text_distance(base, tail_of(entry->name, strlen(base)));

        if (entry->gone)
            continue;
        if (distance < best)
            found = list.size = 0;
        best = MIN(best, distance);
        if (distance == best && found < NAMES_SHOWN / 2)
            add_to_list(&list, found++, probes_entry_name(probes, i, &other));
    }
    error_set(err, "there is no signal \"%.200s\"%s%s; \"pdu probes\" lists them all", name,
              found > 1 ? "; the nearest are "
              : found   ? "; the nearest is "
                        : "",
              buffer_text(&list));
    err->code = ERROR_NO_SUCH_SIGNAL;
    buffer_free(&list);
    buffer_free(&other);
    free(base);
}

/* Instruments write the word D for the lines that they call D0, D1 and so on. */
static char *find_pod_line(const struct probes *probes, const char *name)
{
    if ((*name | 0x20) != 'd' || !name[1] || name[1 + strspn(name + 1, "0123456789")])
        return NULL;

    struct label bit = label_printf("D[%.20s]", name + 1);
    pin_list pins = { 0 };
    bool found = probes_find(probes, bit.text, &pins);

    free(pins.items);
    return found ? memory_text(bit.text) : NULL;
}

static bool are_one_net(const struct probes *probes, const char *name, const char *other)
{
    pin_list a = { 0 };
    pin_list b = { 0 };
    bool same =
        probes_find(probes, name, &a) && probes_find(probes, other, &b) && a.count == b.count;

    for (size_t i = 0; same && i < a.count; i++)
        same = probes_id(probes, a.items[i]) == probes_id(probes, b.items[i]);
    free(a.items);
    free(b.items);
    return same;
}

char *probes_find_loosely(const struct probes *probes, const char *name, bool *several,
                          struct error *err)
{
    struct buffer list = { 0 };
    struct buffer candidate = { 0 };
    char *last = NULL;
    char *shortest = NULL;
    size_t found = 0;
    struct parts parts;

    *several = false;
    /* Backslashes are ignored last, since Amaranth has a word \o[0] beside the bit o[0]. */
    for (size_t way = 0; way < 2 * COUNT_OF(readings) && found == 0; way++) {
        bool readable = read_name(name, readings[way % COUNT_OF(readings)], &parts);

        for (size_t i = 0; readable && i < probes->sorted.count; i++) {
            if (!matches_loosely(sorted_entry(probes, i), name, &parts, way >= COUNT_OF(readings)))
                continue;
            write_name(sorted_entry(probes, i), parts.indexed, parts.index, &candidate);
            if (last && strcmp(last, buffer_text(&candidate)) == 0)
                continue;
            free(last);
            last = memory_text(buffer_text(&candidate));
            add_to_list(&list, found++, last);
            *several = *several || (shortest && !are_one_net(probes, shortest, last));
            if (!shortest || strlen(last) < strlen(shortest)) {
                free(shortest);
                shortest = memory_text(last);
            }
        }
    }
    if (found == 0 && (shortest = find_pod_line(probes, name)))
        found = 1;
    if (found == 0 && err)
        suggest(probes, name, err);
    if (*several && err)
        error_set(err, "\"%.100s\" could be any of %zu signals; name one in full: %s%s", name,
                  found, buffer_text(&list), found > NAMES_SHOWN ? ", ..." : "");
    if (*several) {
        free(shortest);
        shortest = NULL;
    }
    free(last);
    buffer_free(&list);
    buffer_free(&candidate);
    return shortest;
}
