/* The kernel's tables in /proc, or in the folder PROBETOP_PROC, as named figures. */
#pragma once

#include "base/error.h"
#include "isa/sensor.h"

struct figure {
    enum {
        FIGURE_LEVEL, /* `total` is the value itself */
        FIGURE_RATE,  /* the value is the growth of `total` in a second */
        FIGURE_SHARE, /* the value is the growth of `total` over that of `whole` */
    } kind;
    uint64_t total, whole;
    enum sensor_units units; /* of the value */
};

/* Returns the growth of the total since the last look: 0 if it is new, or was reset. */
typedef uint64_t figure_taker(void *context, const char *name, struct figure figure);

struct host_tables;

struct host_tables *host_tables_new(void);
void host_tables_free(struct host_tables *tables);
/* Only the processors' table must be there; a container may hide the others. */
bool host_tables_read(struct host_tables *tables, uint64_t now_ns, figure_taker *take,
                      void *context, struct error *err);
