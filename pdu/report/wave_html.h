/* A waveform in a page: a ruler, and for each row its name and a lane of SVG. */
#pragma once

#include "signals-lib/wave_table.h"

struct wave_figure {
    const struct timebase *base;
    struct wave_view view;
    struct time_range marked; /* what it is about; empty for a moment */
    uint64_t zero;            /* the tick that the ruler counts from */
    ARRAY(const struct wave_row *) rows;
    size_t own_rows; /* the first so many stand out */
};

void wave_html_add(struct buffer *out, const struct wave_figure *figure);
/* Without a design's outer scopes, since the end of a name tells the most. It is in `room`. */
const char *wave_html_name(const struct wave_row *row, struct buffer *room);
