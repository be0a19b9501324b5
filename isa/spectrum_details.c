#include "isa/spectrum_details.h"

#include <string.h>

struct keyed_spectrum *spectrum_details_key(struct spectrum_details *details, struct word_value key)
{
    size_t low = 0;

    for (size_t high = details->keys.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = word_value_compare(details->keys.items[middle].key, key);

        if (order == 0)
            return &details->keys.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    ARRAY_RESERVE(details->keys, details->keys.count + 1);

    struct keyed_spectrum *added = &details->keys.items[low];

    memmove(added + 1, added, (details->keys.count++ - low) * sizeof *added);
    *added = (struct keyed_spectrum){ .key = key };
    return added;
}

void spectrum_details_add_key(struct spectrum_details *details, const struct keyed_spectrum *part)
{
    struct keyed_spectrum *total = spectrum_details_key(details, part->key);

    total->time += part->time;
    total->spectrum.open = (struct open_durations){ 0 };
    spectrum_merge(&total->spectrum, &part->spectrum, true);
}

void spectrum_details_free(struct spectrum_details *details)
{
    for (size_t i = 0; i < details->keys.count; i++)
        spectrum_clear(&details->keys.items[i].spectrum);
    free(details->keys.items);
    for (size_t kind = 0; kind < DURATION_LISTS; kind++)
        free(details->lists[kind].items);
    *details = (struct spectrum_details){ 0 };
}

void duration_list_append(duration_list *list, const duration_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        ARRAY_PUSH(*list, more->items[i]);
}

static int compare_ranks(const void *first, const void *second, void *context)
{
    enum duration_list_kind kind = *(enum duration_list_kind *)context;
    struct elapsed a = ((const struct listed_duration *)first)->time;
    struct elapsed b = ((const struct listed_duration *)second)->time;

    return duration_ranks_before(kind, b, a) - duration_ranks_before(kind, a, b);
}

void duration_list_trim(duration_list *list, enum duration_list_kind kind, size_t count)
{
    if (list->count > 1)
        qsort_r(list->items, list->count, sizeof *list->items, compare_ranks, &kind);
    list->count = MIN(list->count, count);
}

duration_list spectrum_details_worst(const struct spectrum_details *details, size_t count)
{
    duration_list worst = { 0 };

    duration_list_append(&worst, &details->lists[LIST_LONGEST]);
    duration_list_append(&worst, &details->lists[LIST_RUNNING]);
    duration_list_trim(&worst, LIST_LONGEST, count);
    return worst;
}
