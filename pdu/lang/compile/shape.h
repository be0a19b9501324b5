/* All that a value may turn out to be, and what becomes of that under operators and fields. */
#pragma once

#include "pdu/lang/vm/operators.h"

/* Sets. Their first members are the types but none, which anything may be. */
struct shape {
    uint64_t own;
    uint64_t inner; /* its items and keys, at any depth, as it was made */
    uint64_t sites; /* the places in the text that made it, or the lists and maps in it */
};

#define MAY(type) (UINT64_C(1) << (type))
#define MAY_NUMBER MAY(TYPE_WHOLE)
#define MAY_ZERO MAY(TYPE_REAL) /* a bare 0, which is also a time */
#define MAY_CONTAINER (MAY(TYPE_LIST) | MAY(TYPE_MAP))
/* These tell more of a record. */
#define MAY_HANDLE MAY(TYPES) /* what start gives; its inner is the result's */
#define MAY_TRANSFER MAY(TYPES + 1)
#define MAY_IN_SECONDS MAY(TYPES + 2)
#define MAY_IN_CYCLES MAY(TYPES + 3)
#define MAY_OF_DUTIES MAY(TYPES + 4)
#define MAY_RESULT(index) MAY(TYPES + 5 + (index)) /* of result_type_at() */

#define SHAPE(own_) ((struct shape){ .own = (own_) })
#define SHAPE_ANY ((struct shape){ UINT64_MAX, UINT64_MAX, UINT64_MAX })

static inline struct shape shape_either(struct shape a, struct shape b)
{
    return (struct shape){ a.own | b.own, a.inner | b.inner, a.sites | b.sites };
}

/* What holds it, as a list does. */
static inline struct shape shape_holding(uint64_t own, struct shape item)
{
    return (struct shape){ own, item.own | item.inner, item.sites };
}

/* A list that the language makes. All those have the first site. */
static inline struct shape shape_list_of(uint64_t inner)
{
    return (struct shape){ MAY(TYPE_LIST), inner, 1 };
}

/* A time, in whichever of MAY_IN_SECONDS and MAY_IN_CYCLES the set has. */
static inline uint64_t shape_time(uint64_t units)
{
    return (units & MAY_IN_SECONDS ? MAY(TYPE_TIME) : 0) | (units & MAY_IN_CYCLES ? MAY_NUMBER : 0);
}

/* Whether it is known to be something, and nothing in the set. */
bool shape_excludes(struct shape shape, uint64_t set);
/* A value of its first type, that only lasts for naming that type in a message. */
struct value shape_example(struct shape shape);
/* The records of that kind of measurement: its own, or those in their `durations`. */
uint64_t shape_results(const char *measurement, bool durations);

/* These fail, with the error that a run would give, only if nothing that may be would do. */
bool shape_operate(enum operator_id op, struct shape a, struct shape b, struct shape *out,
                   struct error *err);
bool shape_field(struct shape owner, const char *name, struct shape *out, struct error *err);
