/* What stands around the waveform's lanes: its times, and the values under the cursor. */
#pragma once

#include "frames/grid/grid.h"
#include "frames/wave/wave_pane.h"

/* The column of a tick, or -1 if that is out of sight. The end of the view counts as in it. */
int wave_readout_column(const struct wave_pane *pane, uint64_t tick);
/* A row's at the cursor; empty while that is not known. */
struct label wave_readout_value(const struct wave_pane *pane, size_t index);

/* Two rows, as wide as the lanes. */
void wave_readout_draw_axis(struct area area, const struct wave_pane *pane);
/* Over and under the picture on a screen. The footer has three rows, and uses any more. */
void wave_readout_draw_heading(struct area row, const struct wave_pane *pane);
void wave_readout_draw_footer(struct area below, const struct wave_pane *pane);
/* The same in print, with a row each. */
void wave_readout_draw_title(struct area title, const struct wave_pane *pane, const char *source);
void wave_readout_draw_legend(struct area row, const struct wave_pane *pane);
