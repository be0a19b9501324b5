/*
 * An FST has no mark for $dumpall, at which Icarus gives every event as if it fired. But it also
 * gives every variable the value that it already has, which nothing else does. So the events of a
 * timestamp are held back until it is known whether that was one.
 */
#pragma once

#include "base/memory.h"
#include "dcu/sources/formats/vcd_codes.h"

struct dumpall {
    const struct vcd_codes *codes;
    struct dumpall_value *values; /* by place among the codes; NULL where it is not looked for */
    size_t variables, repeated;   /* those but events and parameters; and at this timestamp */
    uint64_t timestamps;
    ARRAY(struct vcd_variable *) held;
};

/* It is looked for only where there are events, and variables to tell it by. */
void dumpall_init(struct dumpall *dumpall, const struct vcd_codes *codes);
void dumpall_free(struct dumpall *dumpall);
/* Of a variable that is no event. */
void dumpall_see(struct dumpall *dumpall, const struct vcd_variable *variable, const char *value);
/* Ends a timestamp, and tells whether there was one at it. */
bool dumpall_end_timestamp(struct dumpall *dumpall);
