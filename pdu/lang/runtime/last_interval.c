#include "pdu/lang/runtime/last_interval.h"

#include <string.h>

static int compare_names(const void *first, const void *second)
{
    return strverscmp(((const struct last_count *)first)->name,
                      ((const struct last_count *)second)->name);
}

struct last_count *last_interval_find(const struct last_interval *last_interval, const char *name)
{
    struct last_count key = { .name = memory_text(name) };
    struct last_count *found =
        last_interval->counts.count ? tree_find(&last_interval->by_name, &key) : NULL;

    free(key.name);
    return found;
}

struct last_count *last_interval_add(struct last_interval *last_interval, const char *name)
{
    struct last_count *counted = last_interval_find(last_interval, name);

    if (counted)
        return counted;
    counted = NEW(struct last_count);
    counted->name = memory_text(name);
    last_interval->by_name.compare = compare_names;
    tree_add(&last_interval->by_name, counted);
    ARRAY_PUSH(last_interval->counts, counted);
    return counted;
}

static int compare_places(const void *first, const void *second)
{
    return compare_names(*(struct last_count *const *)first, *(struct last_count *const *)second);
}

void last_interval_sort(struct last_interval *last_interval)
{
    qsort(last_interval->counts.items, last_interval->counts.count, sizeof(struct last_count *),
          compare_places);
}

static void free_last_count(void *item)
{
    free(((struct last_count *)item)->name);
    free(item);
}

void last_interval_drop_absent(struct last_interval *last_interval)
{
    size_t kept = 0;

    for (size_t i = 0; i < last_interval->counts.count; i++) {
        struct last_count *counted = last_interval->counts.items[i];

        if (!counted->absent) {
            last_interval->counts.items[kept++] = counted;
            continue;
        }
        tree_remove(&last_interval->by_name, counted);
        free_last_count(counted);
    }
    last_interval->counts.count = kept;
}

void last_interval_free(struct last_interval *last_interval)
{
    tree_free(&last_interval->by_name, free_last_count);
    free(last_interval->counts.items);
    words_free(&last_interval->live_nodes);
}
