/* A waveform as it is drawn: rows of cells, one a column. It is plain data. */
#pragma once

#include "isa/record.h"
#include "isa/wave.h"
#include "signals-lib/plan.h"

struct wave_transfer {
    struct time_range time;   /* it may reach beyond the view */
    struct transfer transfer; /* `more` is set in one that is still under way */
    uint32_t words_left_out;  /* beyond its `word_count` */
};

struct wave_row {
    struct column column; /* its name, width, names and bus; `first` means nothing */
    enum wave_form form;
    /* It has a memory, as a latch has, which started afresh where the backlog does. */
    bool afresh;
    struct wave_cell *cells; /* NULL for a row that was not asked for */
    /*
     * Of a bus, in the order of their starts. Where more are in view than were asked for, it is
     * `crowded`, and these are only the ones that are at least a column long, or none.
     */
    ARRAY(struct wave_transfer) transfers;
    bool crowded;
    struct buffer words; /* that those point into */
};

/* All zeros is an empty one. */
struct wave_table {
    struct wave_view view; /* it has no columns until something has been answered */
    ARRAY(struct wave_row) rows;
};

/* How a word or signal is drawn, by what its column says. */
enum wave_form wave_form_of(const struct column *column);
void wave_table_free(struct wave_table *table);
