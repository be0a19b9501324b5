/* The parts of the overview's picture. */
#pragma once

#include "frames/overview/listing.h"
#include "frames/screen.h"

/* The value of a SPOT_ITEM is a row's number, or a heading's column, with one of these. */
enum overview_spot { PICK_ROW, PICK_LONGEST, PICK_FLAG, PICK_ERROR, PICK_COLUMN, PICKS };

static inline void overview_spot(struct area area, enum overview_spot what, size_t number)
{
    area_spot(area, (struct spot){ .kind = SPOT_ITEM, .value = number * PICKS + what });
}

/* Its headings, and each line in that many rows. It scrolls the view to the cursor. */
void overview_draw_table(struct area area, const struct overview_listing *listing, int rows,
                         size_t *top);
/* All about the line at the cursor, with a chart if there is room. `below` rows are cut off. */
void overview_draw_details(struct area area, const struct screen *screen,
                           const struct overview_listing *listing, size_t below);

/* Transfers that take no time, as within one cycle, have only a rate to show. */
static inline bool overview_trend_is_load(const struct overview_row *row)
{
    return row->has_load && (row->results.run.count.active > 0 || row->results.events == 0);
}

/* The time that a trend of that width is of. */
struct time_range overview_trend_time(const struct overview_listing *listing, int width);
/* A line's trend, to its own scale. With `axes` it has those, and its columns lead to the wave. */
void overview_draw_trend(struct area area, const struct overview_listing *listing,
                         const struct listed_row *line, bool axes);
