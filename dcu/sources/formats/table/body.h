/*
 * The rows of a table, streamed in fixed memory; only the lanes that change are handed on. As with
 * a VCD, a quick loop and a careful one take turns.
 */
#pragma once

#include "dcu/sources/formats/table/multi_time.h"

struct table {
    struct line_input lines;
    struct table_head head;
    struct axis axis;
    struct cells cells;
    struct multi_time *groups; /* NULL with one time column, or none */
    struct chunk_writer *out;
    /* Each has the lanes of the levels, and then those of the unknown bits. */
    uint64_t *levels, *shown;
    uint64_t *moved;    /* the bits that have changed at the present tick */
    bool plain;         /* no bit is unknown, and the quick loop may run */
    uint64_t rows;      /* of values, so far */
    uint64_t cut_line;  /* that the input ends within; or 0 */
    struct label stray; /* the start of a row without values: a fault if rows of values follow */
    uint64_t stray_line;
    bool told_of_pulse, told_of_empty_cell, told_of_empty_row;
    struct error *err;
};

/* Once the head is settled and the probes are declared. The caller frees what `table` holds. */
bool body_read(struct table *table);
