/* The waveform's picture: a time axis, a lane for each row, and what is under the cursor. */
#pragma once

#include "frames/grid/grid.h"
#include "frames/wave/wave_pane.h"

/* What its rows leave of the pane's width. */
size_t wave_picture_columns(const struct wave_pane *pane);
/* It scrolls the pane's rows to the selected one. A SPOT_ITEM is a row, and its `length` the
 * column at which its lane starts; a SPOT_TIME is a place in the whole run. */
void wave_picture_draw(struct area area, struct wave_pane *pane);
/* All rows, at the pane's width, under a line that says what they are of. */
void wave_picture_print(const struct wave_pane *pane, const char *source, bool ascii,
                        struct buffer *out);
