/*
 * A program's region, as memory that cannot be trusted. Its owner may write anything there at any
 * moment, or cut the file short, which turns a plain read into a SIGBUS. So nothing else holds a
 * pointer into it: all access is by offset, through these functions, and all that is read is a
 * copy.
 */
#pragma once

#include "base/base.h"
#include "probe/layout.h"

#define REGION_AT(field) offsetof(struct pt_region, field)
#define SLOT_AT(index, field) \
    (REGION_AT(slots) + (index) * sizeof(struct pt_slot) + offsetof(struct pt_slot, field))

struct mapping {
    struct pt_region *region;
    bool broken; /* the file was cut short; from then on reads give zeros, and writes do nothing */
};

/* False unless `file` is a regular one of this user's, with the size of a region. */
bool mapping_open(struct mapping *mapping, int file);
void mapping_close(struct mapping *mapping);

/* Offset and size are multiples of 8. Each 8 bytes are read at once, from the last to the first. */
void mapping_read(struct mapping *mapping, size_t offset, void *out, size_t size);
uint64_t mapping_word(struct mapping *mapping, size_t offset);
void mapping_write(struct mapping *mapping, size_t offset, const void *bytes, size_t size);
/* Replaces the word if it is `expected`. */
bool mapping_replace(struct mapping *mapping, size_t offset, uint64_t expected, uint64_t value);
/* Wakes the program's thread. */
void mapping_ring(struct mapping *mapping);
