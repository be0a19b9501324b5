/* The variables of a VCD, found by their identifier codes. */
#pragma once

#include "isa/record.h"

/* What the first values of a variable of the type "string" have shown it to be. */
enum vcd_string { STRING_NONE, STRING_UNSEEN, STRING_BOOLEAN, STRING_TEXT };

struct vcd_variable {
    uint64_t key; /* a code of up to 8 bytes is its own key; 0 marks a free place */
    /* Values below this need no more than setting the lane; 0 while that is so for none. */
    uint64_t plain_below;
    uint32_t lane; /* the first of its value's; as many again follow for its unknown bits */
    uint32_t width;
    enum probe_kind kind;
    uint32_t real;     /* of a real number: the place of its comparator, from 1; else 0 */
    bool unknown;      /* some bit is */
    uint8_t string;    /* an enum vcd_string */
    bool constant;     /* a parameter */
    uint32_t restated; /* of an event: the number of the last $dumpvars or its like that named it */
    uint64_t high_until; /* of an event */
    char *long_code;
};

/* All zeros is an empty table. */
struct vcd_codes {
    struct vcd_variable *places;
    size_t capacity, count;
    unsigned shift;
};

static inline size_t vcd_codes_home(const struct vcd_codes *codes, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> codes->shift);
}

/* For a code of up to 8 bytes, given as a little-endian number. A free place if there is none. */
static inline struct vcd_variable *vcd_codes_find_short(const struct vcd_codes *codes, uint64_t key)
{
    size_t place = vcd_codes_home(codes, key);

    while (codes->places[place].key != key && codes->places[place].key != 0)
        place = (place + 1) & (codes->capacity - 1);
    return &codes->places[place];
}

/* Both results are borrowed until the next is added. The first is NULL for an unknown code. */
struct vcd_variable *vcd_codes_find(const struct vcd_codes *codes, const char *code);
struct vcd_variable *vcd_codes_add(struct vcd_codes *codes, const char *code);
/* Whether a longer code starts with this one, so that it may have been cut off. */
bool vcd_codes_has_longer(const struct vcd_codes *codes, const char *code);
void vcd_codes_free(struct vcd_codes *codes);
