/*
 * The values of a program. Strings and lists are counted by reference, and no list can come to
 * hold itself, so all is freed the moment that it is out of use.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* What the strings and lists of all programs may take together. */
enum { DATUM_MEMORY_MIB = 256 };

enum type {
    TYPE_UNSET, /* a variable before its let, or an argument that was left out */
    TYPE_NONE,
    TYPE_TRUTH,
    TYPE_WHOLE, /* a number is one of these two; a word of 64 bits stays exact */
    TYPE_REAL,
    TYPE_TIME,
    TYPE_SIGNAL, /* or a word */
    TYPE_STRING, /* these three are counted */
    TYPE_LIST,
    TYPE_RECORD,
};

__extension__ typedef __int128 wide __attribute__((aligned(8)));

struct datum {
    enum type type;
    union {
        bool truth;
        wide whole; /* also a time, in the grains of scale.h */
        double real;
        struct signal *signal; /* borrowed from signals.h */
        struct string *string;
        struct list *list; /* also a record */
    };
};

struct string {
    size_t references;
    size_t length;
    char text[];
};

struct list {
    size_t references;
    const char *const *fields; /* of a record: a lasting name for each item */
    ARRAY(struct datum) of;
    struct list *next_doomed;
};

#define DATUM_NONE ((struct datum){ .type = TYPE_NONE })
#define DATUM_TRUTH(value) ((struct datum){ .type = TYPE_TRUTH, .truth = (value) })
#define DATUM_WHOLE(value) ((struct datum){ .type = TYPE_WHOLE, .whole = (value) })
#define DATUM_REAL(value) ((struct datum){ .type = TYPE_REAL, .real = (value) })
#define DATUM_TIME(value) ((struct datum){ .type = TYPE_TIME, .whole = (value) })
#define DATUM_SIGNAL(value) ((struct datum){ .type = TYPE_SIGNAL, .signal = (value) })

/* Whoever gets a datum from a function owns one reference to it, and releases that. */
struct datum datum_slice(const char *text, size_t length);
struct datum datum_string(const char *text);
struct datum datum_list(void);
struct datum datum_record(const char *const *fields);
/* Takes the item over. It must not hold the list. */
void datum_add(struct datum list, struct datum item);
/* Puts a reference to `item` at `index`, which may be the list's length. */
bool datum_put(struct datum list, size_t index, struct datum item, struct error *err);

/* The place of an item that a list has. An index below 0 counts from the end. */
bool datum_locate(struct datum list, struct datum index, size_t *out, struct error *err);

void datum_drop(struct datum counted);

static inline struct datum datum_share(struct datum datum)
{
    if (datum.type == TYPE_STRING)
        datum.string->references++;
    else if (datum.type > TYPE_STRING)
        datum.list->references++;
    return datum;
}

static inline void datum_release(struct datum datum)
{
    if (datum.type >= TYPE_STRING)
        datum_drop(datum);
}

/* Fails if `more` bytes would pass the limit. */
bool datum_check_memory(size_t more, struct error *err);

static inline bool datum_is_number(struct datum datum)
{
    return datum.type == TYPE_WHOLE || datum.type == TYPE_REAL;
}

static inline double datum_real(struct datum number)
{
    if (number.type == TYPE_REAL)
        return number.real;
    return number.whole == (int64_t)number.whole ? (double)(int64_t)number.whole
                                                 : (double)number.whole;
}

/* False unless it is a number without a fraction. */
bool datum_to_whole(struct datum datum, i128 *out);
/* "a number", "a list"... */
const char *datum_type_name(struct datum datum);

/* Lists may share parts, so a walk over a small one can be endless. This bounds one. */
struct walk {
    unsigned depth;
    size_t visits;
};

bool walk_enter(struct walk *walk, const struct list *list, struct error *err);
