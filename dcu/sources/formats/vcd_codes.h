/* The variables of a VCD, found by their identifier codes. */
#pragma once

#include "dcu/sources/formats/dump.h"

struct vcd_code {
    uint64_t key; /* a code of up to 8 bytes is its own key; 0 marks a free place */
    struct dump_variable variable;
    char *long_code;
};

/* All zeros is an empty table. */
struct vcd_codes {
    struct vcd_code *places;
    size_t capacity, count;
    unsigned shift;
};

static inline size_t vcd_codes_home(const struct vcd_codes *codes, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> codes->shift);
}

/* For a code of up to 8 bytes, given as a little-endian number. A free place if there is none. */
static inline struct dump_variable *vcd_codes_find_short(const struct vcd_codes *codes,
                                                         uint64_t key)
{
    size_t place = vcd_codes_home(codes, key);

    while (codes->places[place].key != key && codes->places[place].key != 0)
        place = (place + 1) & (codes->capacity - 1);
    return &codes->places[place].variable;
}

/* Both results are borrowed until the next is added. The first is NULL for an unknown code. */
struct dump_variable *vcd_codes_find(const struct vcd_codes *codes, const char *code);
struct dump_variable *vcd_codes_add(struct vcd_codes *codes, const char *code);
/* Whether a longer code starts with this one, so that it may have been cut off. */
bool vcd_codes_has_longer(const struct vcd_codes *codes, const char *code);
void vcd_codes_free(struct vcd_codes *codes);
