/*
 * The values of a program. Strings, lists and maps are counted by reference, and none can come to
 * hold itself, so all is freed the moment that it is out of use.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* What the strings and lists of all programs may take together. */
enum { VALUE_MEMORY_MIB = 256 };

/* The numbers go into checkpoints. */
enum type {
    TYPE_UNSET, /* a variable before its let, or an argument that was left out */
    TYPE_NONE,
    TYPE_TRUTH,
    TYPE_WHOLE, /* a number is one of these two; a word of 64 bits stays exact */
    TYPE_REAL,
    TYPE_TIME,
    TYPE_SIGNAL, /* or a word */
    TYPE_STRING,
    TYPE_LIST,
    TYPE_RECORD,
    TYPE_MAP,
    TYPE_DATE, /* a calendar time */
    TYPES
};

static inline bool type_has_items(enum type type)
{
    return type == TYPE_LIST || type == TYPE_RECORD || type == TYPE_MAP;
}

/* Such a value counts its references. */
static inline bool type_is_shared(enum type type)
{
    return type == TYPE_SIGNAL || type == TYPE_STRING || type_has_items(type);
}

__extension__ typedef __int128 wide __attribute__((aligned(8)));

struct value {
    enum type type;
    union {
        bool truth;
        wide whole; /* also a time, or a date's time since 1970, in the grains of scale.h */
        double real;
        struct signal *signal; /* signals.h frees it, some time after its last reference */
        struct string *string;
        struct list *list;  /* also a record or a map */
        size_t *references; /* the first member of those three */
    };
};

struct string {
    size_t references;
    size_t length, capacity;
    size_t characters; /* 0 until they have been counted */
    char text[];
};

struct list {
    size_t references;
    const char *const *fields; /* of a record: a lasting name for each item */
    struct map_index *index;   /* of a map, whose items are as map.h says */
    ARRAY(struct value) of;
    size_t skipped; /* the room before the first item, which removals have left */
    struct list *next_doomed;
};

#define VALUE_NONE ((struct value){ .type = TYPE_NONE })
#define VALUE_TRUTH(x) ((struct value){ .type = TYPE_TRUTH, .truth = (x) })
#define VALUE_WHOLE(x) ((struct value){ .type = TYPE_WHOLE, .whole = (x) })
#define VALUE_REAL(x) ((struct value){ .type = TYPE_REAL, .real = (x) })
#define VALUE_TIME(x) ((struct value){ .type = TYPE_TIME, .whole = (x) })
#define VALUE_DATE(x) ((struct value){ .type = TYPE_DATE, .whole = (x) })
#define VALUE_SIGNAL(x) ((struct value){ .type = TYPE_SIGNAL, .signal = (x) })

/* Whoever gets a value from a function owns one reference to it, and releases that. */
struct value value_slice(const char *text, size_t length);
struct value value_string(const char *text);
struct value value_list(void);
struct value value_record(const char *const *fields);
/* The same names, in an array that lasts and ends with NULL. */
const char *const *value_fields(const char *const *names, size_t count);
/* Takes the item over. It must not hold the list. */
void value_add(struct value list, struct value item);
/* Fails if the item is the list or map, or holds it. */
bool value_check_apart(struct value holder, struct value item, struct error *err);
/* Puts a reference to `item` at `index`, which may be the list's length. */
bool value_put(struct value list, size_t index, struct value item, struct error *err);
/* Takes an item out. It moves only those between that and the nearer end. */
struct value value_take(struct value list, size_t index);
/* Adds the characters or items of `more`, in place. A string may move. */
bool value_extend(struct value *value, struct value more, struct error *err);
size_t value_count_characters(struct value string);

/* The place of an item that a list has. An index below 0 counts from the end. */
bool value_locate(struct value list, struct value index, size_t *out, struct error *err);
bool value_locate_field(struct value record, const char *name, size_t *out, struct error *err);

void value_drop(struct value counted);

static inline struct value value_share(struct value value)
{
    if (type_is_shared(value.type))
        ++*value.references;
    return value;
}

static inline void value_release(struct value value)
{
    if (type_is_shared(value.type))
        value_drop(value);
}

/* Takes the value over, in place of the one that was there. */
static inline void value_store(struct value *variable, struct value value)
{
    value_release(*variable);
    *variable = value;
}

/* Fails if `more` bytes would pass the limit. */
bool value_check_memory(size_t more, struct error *err);

static inline bool value_is_number(struct value value)
{
    return value.type == TYPE_WHOLE || value.type == TYPE_REAL;
}

static inline double value_real(struct value number)
{
    if (number.type == TYPE_REAL)
        return number.real;
    return number.whole == (int64_t)number.whole ? (double)(int64_t)number.whole
                                                 : (double)number.whole;
}

/* False unless it is a number without a fraction. */
bool value_to_whole(struct value value, i128 *out);
/* "a number", "a list"... */
const char *value_type_name(struct value value);

/* Lists may share parts, so a walk over a small one can be endless. This bounds one. */
struct walk {
    unsigned depth;
    size_t visits;
};

bool walk_enter(struct walk *walk, const struct list *list, struct error *err);
