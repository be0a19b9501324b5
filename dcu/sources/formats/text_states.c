#include "dcu/sources/formats/text_states.h"

#include <string.h>

#include "base/text.h"

struct state {
    uint32_t id, value;
    size_t length;
    const char *text; /* in a kept one, terminated, and in the same allocation */
};

static int compare_states(const void *first, const void *second)
{
    const struct state *a = first;
    const struct state *b = second;

    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->value, b->value);
}

void text_states_describe(struct probe *probe)
{
    probe->kind = PROBE_WORD;
    probe->vector = probe->is_text = true;
    probe->left = TEXT_STATE_BITS - 1;
    probe->right = 0;
}

void text_states_free(struct text_states *states)
{
    tree_free(&states->seen, free);
    free(states->counts.items);
}

/* Takes a number off the end, if that is all of the text or stands after a slash. */
static bool take_number(const char *text, size_t *length, uint64_t *value)
{
    const char *slash = memrchr(text, '/', *length);
    size_t start = slash ? (size_t)(slash - text) + 1 : 0;

    *value = 0;
    for (size_t i = start; i < *length && *value < TEXT_STATE_HASHES; i++)
        *value = text[i] >= '0' && text[i] <= '9' ? 10 * *value + (uint64_t)(text[i] - '0')
                                                  : TEXT_STATE_HASHES;
    if (start == *length || *value >= TEXT_STATE_HASHES || slash == text)
        return false;
    *length = slash ? start - 1 : 0;
    return true;
}

/* Gives the value that name, or with no length, none. False if it has another, or cannot get it. */
static bool give_name(struct text_states *states, struct chunk_writer *out, struct state key)
{
    const struct state *known = tree_find(&states->seen, &key);

    if (known)
        return known->length == key.length && memcmp(known->text, key.text, key.length) == 0;
    if (key.length == 0)
        return true;
    ARRAY_RESERVE(states->counts, key.id / 64 + 1);
    if (states->counts.items[key.id / 64] == TEXT_STATES_MAX ||
        states->total == TEXT_STATES_TOTAL_MAX || key.length > TEXT_STATE_BYTES_MAX)
        return false;

    struct state *state = memory_new(1, sizeof key + key.length + 1);

    *state = key;
    state->text = memcpy(state + 1, key.text, key.length);
    states->seen.compare = compare_states;
    tree_add(&states->seen, state);
    states->counts.items[key.id / 64]++;
    states->total++;
    catalogue_name_value(out->catalogue, key.id, key.value, state->text);
    return true;
}

bool text_states_value(struct text_states *states, struct chunk_writer *out, uint32_t id,
                       const char *text, size_t length, uint64_t *value)
{
    size_t of_name = length;

    if (length == 0)
        return false;
    if (take_number(text, &of_name, value) &&
        give_name(states, out, (struct state){ id, (uint32_t)*value, of_name, text }))
        return true;
    *value = (uint32_t)text_hash(text, length) | TEXT_STATE_HASHES;
    if (give_name(states, out, (struct state){ id, (uint32_t)*value, length, text }))
        return true;
    if (!states->told)
        chunk_writer_note(
            out,
            "some strings are taken as unknown, such as \"%.*s\": a variable can have "
            "%s different ones, of up to %d bytes; leave messages out of the dump",
            (int)MIN(length, 40), text, units_grouped(TEXT_STATES_MAX).text, TEXT_STATE_BYTES_MAX);
    states->told = true;
    return false;
}
