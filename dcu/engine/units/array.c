#include "dcu/engine/units/array.h"

#include "base/memory.h"

struct counter {
    struct word_tally tally;
    uint64_t time;        /* when it was assigned, or under LRU and LFU, last used */
    struct counter *next; /* in its bucket */
    size_t rank;          /* its place in the heap */
};

struct array {
    enum policy policy;
    size_t size, used;
    unsigned bucket_bits;
    uint64_t time;
    struct counter *counters;
    struct counter **buckets;
    struct counter **heap; /* the spare counters follow it */
};

struct array *array_new(size_t counters, enum policy policy)
{
    struct array *array = NEW(struct array);

    array->policy = policy;
    array->size = counters;
    array->bucket_bits = 65 - (unsigned)__builtin_clzll(counters);
    array->counters = memory_new(counters, sizeof *array->counters);
    array->buckets = memory_new((size_t)1 << array->bucket_bits, sizeof(struct counter *));
    array->heap = memory_new(counters, sizeof(struct counter *));
    for (size_t i = 0; i < counters; i++)
        array->heap[i] = &array->counters[i];
    return array;
}

void array_free(struct array *array)
{
    if (!array)
        return;
    free(array->counters);
    free(array->buckets);
    free(array->heap);
    free(array);
}

/* The link that points to the value's counter, or else the one at the end of its bucket. */
static struct counter **find(const struct array *array, uint64_t value)
{
    struct counter **link =
        &array->buckets[value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - array->bucket_bits)];

    while (*link && (*link)->tally.value != value)
        link = &(*link)->next;
    return link;
}

static bool goes_before(const struct array *array, const struct counter *a, const struct counter *b)
{
    if (array->policy == POLICY_LFU && a->tally.count != b->tally.count)
        return a->tally.count < b->tally.count;
    return a->time < b->time;
}

static void put(struct array *array, struct counter *counter, size_t rank)
{
    array->heap[rank] = counter;
    counter->rank = rank;
}

/* Moves a counter that has changed to its place in the heap. */
static void settle(struct array *array, struct counter *counter)
{
    struct counter **heap = array->heap;
    size_t rank = counter->rank;

    for (; rank > 0 && goes_before(array, counter, heap[(rank - 1) / 2]); rank = (rank - 1) / 2)
        put(array, heap[(rank - 1) / 2], rank);
    for (size_t child; (child = 2 * rank + 1) < array->used; rank = child) {
        child += child + 1 < array->used && goes_before(array, heap[child + 1], heap[child]);
        if (!goes_before(array, heap[child], counter))
            break;
        put(array, heap[child], rank);
    }
    put(array, counter, rank);
}

struct word_tally array_add(struct array *array, struct word_tally tally)
{
    uint64_t value = tally.value;
    struct counter *counter = *find(array, value);
    struct word_tally left = { 0 };

    if (counter && array->policy == POLICY_FIFO) {
        word_tally_add(&counter->tally, &tally);
        return left;
    }
    if (!counter) {
        bool full = array->used == array->size;

        counter = array->heap[full ? 0 : array->used];
        if (full) {
            left = counter->tally;
            *find(array, left.value) = counter->next;
        }
        *counter = (struct counter){ .tally.value = value, .rank = full ? 0 : array->used++ };
        *find(array, value) = counter;
    }
    word_tally_add(&counter->tally, &tally);
    counter->time = array->time++;
    settle(array, counter);
    return left;
}

bool array_take(struct array *array, struct word_tally *out)
{
    if (array->used == 0)
        return false;

    const struct counter *counter = array->heap[--array->used];

    *out = counter->tally;
    *find(array, out->value) = counter->next;
    return true;
}
