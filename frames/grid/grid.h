/*
 * The cell grid that every frame draws into. Screen, printer and tests all read it. Cells have
 * roles, not colours, and hold no control characters, whatever text they are given.
 */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

enum role {
    ROLE_TEXT,
    ROLE_DIM,
    ROLE_HEADING,
    ROLE_VALUE,
    ROLE_AXIS,
    ROLE_BAR,
    ROLE_BAR_OTHER, /* of every second one, where bars touch */
    ROLE_BAR_WARM,
    ROLE_BAR_HOT,
    ROLE_PEAK,
    ROLE_SELECTED,
    ROLE_FIELD,
    ROLE_FIELD_EMPTY,
    ROLE_BANNER,
    ROLE_BANNER_STRONG,
    ROLE_BADGE,
    ROLE_BADGE_GOOD,
    ROLE_BADGE_BAD,
    ROLE_KEY,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_LINK, /* a time that leads to its waveform */
    ROLE_TRACE,
    ROLE_TRACE_OTHER, /* of every second row */
    ROLE_TRANSFER,
    ROLES
};

struct cell {
    uint32_t glyph; /* Unicode; 0 in the second half of a wide one */
    enum role role;
    char ascii; /* in place of the glyph's usual twin; or 0 */
};

enum spot_kind {
    SPOT_KEY,   /* a click is as that key */
    SPOT_FRAME, /* it goes to that frame */
    SPOT_ROW,   /* see area_spot_row() */
    SPOT_ALERT, /* it goes to the waveform of the alert at that tick */
    SPOT_ITEM,  /* these two go to the frame's pick(): a row, a bar or whatever it numbers, */
    SPOT_TIME,  /* and the `length` ticks from that one */
};

/* Cells that mean something to the mouse. A later spot lies over an earlier one. */
struct spot {
    enum spot_kind kind;
    uint64_t value, length;
    int x, y, width, height; /* area_spot() sets these */
};

typedef ARRAY(struct spot) spot_list;

struct grid {
    int width, height;
    struct cell *cells;
    int cursor_x, cursor_y; /* where text is being typed; else -1 */
    spot_list spots;
};

/* A part of a grid. Positions count from its corner, and all drawing is clipped to it. */
struct area {
    struct grid *grid;
    int x, y, width, height;
};

/* All spaces. */
struct grid grid_new(int width, int height);
void grid_free(struct grid *grid);
struct area grid_area(struct grid *grid);

/* What stands for a glyph on a terminal that has only ASCII. */
char grid_ascii(uint32_t glyph);
char cell_ascii(const struct cell *cell);
/* Adds the rows as lines, without spaces at their ends or empty rows at the bottom. */
void grid_print(const struct grid *grid, bool ascii, struct buffer *out);

/* The columns that `text` takes. */
int text_width(const char *text);

struct area area_part(struct area area, int x, int y, int width, int height);
/* These cut a strip off `*area`, and return it. */
struct area area_take_top(struct area *area, int rows);
struct area area_take_bottom(struct area *area, int rows);
struct area area_take_left(struct area *area, int columns);

void area_put(struct area area, int x, int y, uint32_t glyph, enum role role);
/* The same, for a glyph whose usual twin in ASCII would not do there. */
void area_put_twins(struct area area, int x, int y, struct cell twins);
void area_fill(struct area area, uint32_t glyph, enum role role);
/* Makes all of the area a spot. */
void area_spot(struct area area, struct spot spot);
/*
 * The same for row `index` of a list or form: a click is as Up or Down from `selected`, or on that
 * row, as Enter. `focus` is the key that gives the list the keys first; 0 if it has them.
 */
void area_spot_row(struct area row, size_t index, size_t selected, uint32_t focus);
/* Changes the roles, and keeps the glyphs. */
void area_paint(struct area area, enum role role);
/* Returns the column after the text. Text that does not fit ends in an ellipsis. */
int area_text(struct area area, int x, int y, enum role role, const char *text);
int area_printf(struct area area, int x, int y, enum role role, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* Text that ends before column `end`. Returns where it starts. */
int area_text_before(struct area area, int end, int y, enum role role, const char *text);
/* For names, whose ends say most: within `width` columns, cut at the front if need be. A call
 * is cut in its arguments. */
int area_text_tail(struct area area, int x, int y, int width, enum role role, const char *text);
/* Breaks at spaces, from row `y` on. Returns the row after the last. */
int area_paragraph(struct area area, int y, enum role role, const char *text);
