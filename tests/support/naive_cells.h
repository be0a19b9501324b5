/* A waveform's cells and searches, worked out tick by tick from the definitions in isa/wave.h. */
#pragma once

#include "signals-lib/wave_table.h"
#include "tests/support/naive_signal.h"

/* A signal of a wave, of which the ticks before `first` and from `end` on are absent. */
struct naive_row {
    const struct wave *wave;
    const struct naive_signal *signal;
    uint64_t first, end;
};

/* Fails the test unless the cells are right. Returns how many changes they hold. */
uint64_t naive_check_cells(struct naive_row row, struct wave_view view,
                           const struct wave_cell *cells, const char *name);
/* The first or last tick in the range with a change, or with an event; TICK_NEVER for none. */
uint64_t naive_find(struct naive_row row, struct time_range range, bool backward, bool event);
/* A view of any size and place, which may reach beyond `end`. */
struct wave_view naive_view(struct chance *chance, uint64_t end);
