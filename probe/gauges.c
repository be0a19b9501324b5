/*
 * Gauges and their classes. The value that decides whether a limit calls back is kept in the
 * program's own memory, and at every level, so that nothing a monitor does can change that.
 */
#include <string.h>

#include "probe/region.h"

struct pt_class {
    struct pt_class *next;
    struct pt_slot *total, *objects, *created, *destroyed, *changes;
    char name[PT_NAME_BYTES];
};

struct pt_gauge {
    uint64_t value;       /* wraps around as a signed one would like to */
    struct pt_slot *slot; /* NULL for an object without a name */
    struct pt_class *of;  /* NULL for one that is never freed */
    bool limited;
    int64_t limit;
    void (*exceeded)(void *context, int64_t value);
    void *context;
};

static struct pt_gauge *by_slot[PT_SLOTS];
static struct pt_class *classes;
/* These stand in where there is no memory. */
static struct pt_gauge no_gauge;
static struct pt_class no_class;

/* Only a difference is looked for, so an increment that another thread undoes does no harm. */
static void mark_untimed(struct pt_slot *slot)
{
    PT_STORE(slot->untimed, PT_LOAD(slot->untimed) + 1);
}

static void move(struct pt_slot *slot, uint64_t change)
{
    unsigned level = PT_LEVEL_OF(&slot->wire);

    if (level < PT_SUMMARY) {
        mark_untimed(slot);
        PT_ADD(slot->totals.count, change);
        mark_untimed(slot);
        return;
    }
    PT_ADD(slot->totals.begun, 1);
    PT_ADD(slot->totals.sum, change * pt_read_clock(CLOCK_MONOTONIC));
    PT_ADD(slot->totals.count, change);
    PT_ADD(slot->totals.done, 1);
    if (level >= PT_HISTOGRAM)
        pt_log(slot, PT_NEWS_VALUE, 0);
}

static bool is_over(const struct pt_gauge *gauge)
{
    return gauge->limited && (int64_t)PT_LOAD(gauge->value) > gauge->limit;
}

/* Another thread may cross the limit meanwhile, and be done first; then this one looks again. */
static void show_limit(struct pt_gauge *gauge)
{
    for (bool over = is_over(gauge);; over = !over) {
        pt_raise(gauge->slot, over, PT_THRESHOLD);
        if (((int64_t)PT_ADD(gauge->value, 0) > gauge->limit) == over)
            return;
    }
}

static void follow(struct pt_gauge *gauge, uint64_t before, uint64_t after)
{
    if (before == after)
        return;
    if (gauge->slot)
        move(gauge->slot, after - before);
    if (gauge->of) {
        move(gauge->of->total, after - before);
        pt_event(&gauge->of->changes->events, after);
    }
    if (!gauge->limited)
        return;

    bool over = (int64_t)after > gauge->limit;

    if (gauge->slot && over != ((int64_t)before > gauge->limit))
        show_limit(gauge);
    if (gauge->exceeded && over && (int64_t)after > (int64_t)before)
        gauge->exceeded(gauge->context, (int64_t)after);
}

void pt_gauge_add(struct pt_gauge *gauge, int64_t change)
{
    uint64_t before = PT_ADD(gauge->value, (uint64_t)change);

    follow(gauge, before, before + (uint64_t)change);
}

void pt_gauge_set(struct pt_gauge *gauge, int64_t value)
{
    follow(gauge, __atomic_exchange_n(&gauge->value, (uint64_t)value, __ATOMIC_ACQ_REL),
           (uint64_t)value);
}

void pt_gauge_limit(struct pt_gauge *gauge, int64_t limit,
                    void (*exceeded)(void *context, int64_t value), void *context)
{
    if (gauge == &no_gauge)
        return;
    gauge->limited = true;
    gauge->limit = limit;
    gauge->exceeded = exceeded;
    gauge->context = context;
    if (gauge->slot) {
        PT_STORE(gauge->slot->limited, true);
        show_limit(gauge);
    }
}

static struct pt_slot *own_gauge(const char *group, const char *name)
{
    struct pt_slot *slot = pt_region_slot(PT_KIND_GAUGE, group, name);

    PT_ADD(slot->owners, 1);
    return slot;
}

static struct pt_gauge *new_gauge(struct pt_class *of, const char *name)
{
    struct pt_gauge *gauge = calloc(1, sizeof *gauge);

    if (!gauge)
        return &no_gauge;
    gauge->of = of;
    gauge->slot = name ? own_gauge(of ? of->name : NULL, name) : NULL;
    return gauge;
}

struct pt_gauge *pt_gauge(const char *name)
{
    int error = pt_region_enter();
    size_t index = pt_region_index(pt_region_slot(PT_KIND_GAUGE, NULL, name));
    struct pt_gauge *gauge = index < PT_SLOTS ? by_slot[index] : NULL;

    if (!gauge)
        gauge = new_gauge(NULL, index < PT_SLOTS ? name : NULL);
    if (index < PT_SLOTS)
        by_slot[index] = gauge;
    pt_region_leave(error);
    return gauge;
}

static struct pt_class *new_class(const char *name)
{
    struct pt_class *class = calloc(1, sizeof *class);

    if (!class)
        return &no_class;
    snprintf(class->name, sizeof class->name, "%s", name);
    class->total = own_gauge(name, "total");
    class->objects = own_gauge(name, "objects");
    class->created = pt_region_slot(PT_KIND_COUNTER, name, "created");
    class->destroyed = pt_region_slot(PT_KIND_COUNTER, name, "destroyed");
    class->changes = pt_region_slot(PT_KIND_EVENTS, name, "changes");
    class->next = classes;
    return classes = class;
}

struct pt_class *pt_class(const char *name)
{
    int error = pt_region_enter();
    struct pt_class *class = name ? classes : &no_class;

    while (name && class && strncmp(class->name, name, PT_NAME_BYTES - 1) != 0)
        class = class->next;
    if (!class)
        class = new_class(name);
    pt_region_leave(error);
    return class;
}

/* Objects may be many and short-lived, so one without a name takes no lock. */
struct pt_gauge *pt_gauge_new(struct pt_class *of, const char *name)
{
    if (of == &no_class)
        return &no_gauge;

    int error = name ? pt_region_enter() : errno;
    struct pt_gauge *gauge = new_gauge(of, name);

    if (name)
        pt_region_leave(error);
    errno = error;
    if (gauge->of) {
        move(of->objects, 1);
        pt_count(&of->created->counter, 1);
    }
    return gauge;
}

void pt_gauge_free(struct pt_gauge *gauge)
{
    if (!gauge || !gauge->of)
        return;

    uint64_t value = PT_LOAD(gauge->value);

    if (gauge->slot) {
        move(gauge->slot, -value);
        pt_raise(gauge->slot, false, PT_THRESHOLD);
        PT_ADD(gauge->slot->owners, UINT64_MAX);
    }
    move(gauge->of->total, -value);
    move(gauge->of->objects, UINT64_MAX);
    pt_count(&gauge->of->destroyed->counter, 1);
    free(gauge);
}
