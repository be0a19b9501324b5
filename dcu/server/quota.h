/*
 * What a channel of a shared DCU may make the DCU allocate. Each node and unit is charged, before
 * it is made, the most that it could ever grow to. A number is charged once, for the largest thing
 * that it has stood for, so a stored program can be charged whole however it will loop. A unit that
 * the master frees is given back, unless a stored program could make it again.
 */
#pragma once

#include "base/memory.h"
#include "isa/instruction.h"

/* For all the channels of one link together. */
enum { QUOTA_MIB = 256 };

/* All zeros has been charged nothing. */
struct quota {
    uint64_t total;
    ARRAY(uint32_t) nodes;
    uint32_t units[ISA_UNITS];
    bool stored[ISA_UNITS];
};

/* False where that would pass the limit, of which the link's other channels have `elsewhere`. */
bool quota_charge(struct quota *quota, const struct instruction *in, uint64_t elsewhere,
                  struct error *err);
/* After the master has freed it. */
void quota_refund(struct quota *quota, size_t unit);
/* Gives everything back. */
void quota_free(struct quota *quota);
