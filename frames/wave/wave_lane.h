/* One row of the waveform as cells: a wire's trace, a word's values, a plot, or a bus's transfers.
 */
#pragma once

#include "frames/grid/grid.h"
#include "signals-lib/wave_table.h"

struct wave_lane {
    const struct wave_row *row; /* with its cells */
    struct wave_view view;
    enum role role; /* of its trace */
    bool plotted;
    bool packed; /* it touches the lanes beside it on a screen, where thin traces would merge */
};

/* It uses one row of the area or two, and a plot all of them. */
void wave_lane_draw(struct area area, const struct wave_lane *lane);
/* Whether most of a word's values follow each other too closely to be written. */
bool wave_lane_is_crowded(const struct wave_row *row, size_t columns);
/* The values at the bottom and the top of a plot. False where none is known. */
bool wave_lane_range(const struct wave_lane *lane, uint64_t *least, uint64_t *most);

struct label wave_lane_value(const struct wave_row *row, uint64_t value);
/* Adds what a transfer carried: all its lanes, or for a `lane` below BUS_LANES, that one. */
void wave_lane_add_transfer(struct buffer *out, const struct wave_transfer *listed, size_t lane);
