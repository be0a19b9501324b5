/*
 * Whatever happens in a column leaves a mark in it: a change, unknown time, a gap. Text is written
 * only over columns in which nothing does.
 */
#include "frames/wave/wave_lane.h"

#include <math.h>
#include <string.h>

#include "frames/displays/transfer_listing.h"
#include "frames/widgets/chart.h"
#include "isa/bus.h"

#define BUSY U'▓'
#define BRAILLE U'⠀'

enum {
    DOTS = 4, /* in the height of a cell */
    BESIDE_COLUMNS = 4,
};

static int columns_of(struct area area, const struct wave_lane *lane)
{
    return MIN(area.width, (int)lane->view.columns);
}

struct label wave_lane_value(const struct wave_row *row, uint64_t value)
{
    if (row->form == WAVE_WIRE)
        return label_printf("%d", value != 0);
    if (row->form == WAVE_REAL)
        return chart_real(column_real(&row->column, value), 4);
    if (row->column.width > ISA_WORD_BITS)
        return label_printf("…%016" PRIx64, value);
    return column_label(&row->column, value);
}

enum stroke { LOW, HIGH, RISE, FALL, SPIKE, DIP, BLUR, STROKES };

/* A lone pulse is a spike. Among edges that are closer than the columns, all is a blur. */
static enum stroke stroke_at(const struct wave_lane *lane, int x)
{
    const struct wave_cell *cell = &lane->row->cells[x];
    uint32_t before = x > 0 ? cell[-1].changes : 0;
    uint32_t after = (size_t)x + 1 < lane->view.columns ? cell[1].changes : 0;
    bool high = cell->value != 0;

    if (cell->changes == 0 && cell->least == cell->most)
        return cell->most ? HIGH : LOW;
    if (lane->row->form == WAVE_EVENTS)
        return cell->changes > 1 ? BLUR : SPIKE;
    if (cell->changes <= 1 && (MIN(before, after) == 0 || MAX(before, after) < 2))
        return high ? RISE : FALL;
    if (cell->changes != 2 || MAX(before, after) > 1 || MIN(before, after) > 0)
        return BLUR;
    return high ? DIP : SPIKE;
}

/* To or from unknown is no edge. */
static enum stroke wire_stroke(const struct wave_lane *lane, int x)
{
    const struct wave_cell *cell = &lane->row->cells[x];

    if (x > 0 && cell[-1].state != WAVE_KNOWN && cell->changes <= 1 && cell->least == cell->most &&
        lane->row->form == WAVE_WIRE)
        return cell->value ? HIGH : LOW;
    return stroke_at(lane, x);
}

static void draw_wire(struct area area, const struct wave_lane *lane)
{
    static const uint32_t flat[STROKES] = { '_', U'▔', U'╱', U'╲', U'│', U'│', BUSY };
    static const uint32_t solid[STROKES] = { U'▁', U'▅', U'▅', U'▁', U'│', U'│', BUSY };
    static const uint32_t upper[STROKES] = { ' ', U'─', U'┌', U'┐', U'╷', U'┬', U'▄' };
    static const uint32_t lower[STROKES] = { U'─', ' ', U'┘', U'└', U'┴', U'╵', U'▀' };
    static const char upper_ascii[STROKES] = { ' ', '_', ' ', ' ', ' ', '_', ' ' };
    static const char lower_ascii[STROKES] = { '_', ' ', '/', '\\', '|', '|', '#' };

    for (int x = 0; x < columns_of(area, lane); x++) {
        enum stroke stroke = wire_stroke(lane, x);

        if (!wave_cell_has(&lane->row->cells[x], WAVE_KNOWN))
            continue;
        if (area.height > 1) {
            area_put_twins(area, x, 0,
                           (struct cell){ upper[stroke], lane->role, upper_ascii[stroke] });
            area_put_twins(area, x, 1,
                           (struct cell){ lower[stroke], lane->role, lower_ascii[stroke] });
        } else {
            area_put(area, x, 0, (lane->packed && (x > 0 || stroke <= HIGH) ? solid : flat)[stroke],
                     lane->role);
        }
    }
}

static bool is_steady(const struct wave_cell *cell)
{
    return cell->changes == 0 && cell->state == WAVE_KNOWN && cell->least == cell->most &&
           !wave_cell_has(cell, WAVE_UNKNOWN) && !wave_cell_has(cell, WAVE_GAP);
}

/* A number that is cut would be another. It may lose its leading zeros, then its 0x, or else all.
 */
static void draw_value(struct area room, const struct wave_row *row, uint64_t value)
{
    struct label label = wave_lane_value(row, value);
    bool named = row->form != WAVE_REAL && column_value_name(&row->column, value);
    bool hex = !named && row->form == WAVE_UNSIGNED && row->column.width <= ISA_WORD_BITS;

    if (hex && text_width(label.text) > room.width)
        label = label_printf("0x%" PRIx64, value);

    const char *text = label.text + (hex && text_width(label.text) > room.width ? 2 : 0);

    if (text_width(text) > room.width && !(named && room.width >= 2))
        return;
    area_text(room, text_width(text) + 2 <= room.width, 0, ROLE_TEXT, text);
}

static void draw_word(struct area area, const struct wave_lane *lane)
{
    const struct wave_cell *cells = lane->row->cells;
    int columns = columns_of(area, lane);

    for (int x = 0, end = 0; x < columns; x = MAX(end, x + 1)) {
        for (end = x; end < columns && is_steady(&cells[end]);)
            end++;
        area_fill(area_part(area, x, 0, end - x, 1), U'═', lane->role);
        if (end > x)
            draw_value(area_part(area, x, 0, end - x, 1), lane->row, cells[x].value);
        else if (wave_cell_has(&cells[x], WAVE_KNOWN))
            area_put(area, x, 0, cells[x].changes > 1 ? BUSY : U'╳', lane->role);
    }
}

bool wave_lane_is_crowded(const struct wave_row *row, size_t columns)
{
    size_t changed = 0;

    for (size_t x = 0; x < columns; x++)
        changed += row->cells[x].changes > 0;
    return changed > columns * 3 / 4;
}

static long double number_of(const struct wave_row *row, uint64_t value)
{
    return row->form == WAVE_REAL ? (long double)column_real(&row->column, value)
                                  : (long double)column_number(&row->column, value);
}

bool wave_lane_range(const struct wave_lane *lane, uint64_t *least, uint64_t *most)
{
    const struct wave_row *row = lane->row;
    bool any = false;

    for (const struct wave_cell *cell = row->cells; cell < row->cells + lane->view.columns;
         cell++) {
        if (!wave_cell_has(cell, WAVE_KNOWN))
            continue;
        if (!any || number_of(row, cell->least) < number_of(row, *least))
            *least = cell->least;
        if (!any || number_of(row, cell->most) > number_of(row, *most))
            *most = cell->most;
        any = true;
    }
    return any;
}

struct plot {
    const struct wave_row *row;
    long double least, most;
    int dots;
};

static int dot_of(const struct plot *plot, uint64_t value)
{
    long double number = number_of(plot->row, value);
    long double share = (number - plot->least) / (plot->most - plot->least);

    if (isnan(share)) /* a flat line, or an infinite number */
        share = plot->least == plot->most ? 0.5L : number > plot->least;
    return (int)lroundl(CLAMP(share, 0, 1) * (plot->dots - 1));
}

/* A cell's left dots span all that its column had, and its right one is where that ended. */
static void draw_plot_column(struct area area, int x, int low, int high, int last, enum role role)
{
    static const uint8_t left[DOTS] = { 0x40, 0x04, 0x02, 0x01 };
    static const uint8_t right[DOTS] = { 0x80, 0x20, 0x10, 0x08 };

    for (int y = 0; y < area.height; y++) {
        uint32_t dots = 0;

        for (int i = 0, dot = y * DOTS; i < DOTS; i++, dot++)
            dots |= (dot >= low && dot <= high ? left[i] : 0U) | (dot == last ? right[i] : 0U);
        if (dots)
            area_put(area, x, area.height - 1 - y, BRAILLE + dots, role);
    }
}

static void draw_plot(struct area area, const struct wave_lane *lane)
{
    uint64_t least = 0;
    uint64_t most = 0;

    if (!wave_lane_range(lane, &least, &most))
        return;

    struct plot plot = { lane->row, number_of(lane->row, least), number_of(lane->row, most),
                         DOTS * area.height };

    for (int x = 0; x < columns_of(area, lane); x++) {
        const struct wave_cell *cell = &lane->row->cells[x];

        if (!wave_cell_has(cell, WAVE_KNOWN))
            continue;

        int last = dot_of(&plot, cell->state == WAVE_KNOWN ? cell->value : cell->most);
        int before = x > 0 && cell[-1].state == WAVE_KNOWN ? dot_of(&plot, cell[-1].value) : last;
        int low = MIN(dot_of(&plot, cell->least), before);
        int high = MAX(dot_of(&plot, cell->most), before);

        if (cell->changes > 0 && low == high) { /* too small a step for the scale */
            low -= low > 0;
            high = low + 1;
        }
        draw_plot_column(area, x, low, high, last, lane->role);
    }
}

static bool has_lane(const struct transfer *transfer, size_t lane)
{
    return bus_find_opcode(transfer->opcode)->fields[BUS_DATA + lane].kind == BUS_FIELD_WORDS &&
           transfer_has(transfer, BUS_DATA + lane) && transfer->word_count > 0;
}

/* A UART's frame is better known by its character. 0 for anything else. */
static char character_of(const struct transfer *transfer)
{
    uint64_t word = transfer->opcode == ISA_UART && transfer->word_count == 1 &&
                            has_lane(transfer, 0) && transfer->error == BUS_OK
                        ? transfer_word(transfer, 0, 0)
                        : 0;

    return (char)(word > ' ' && word < 0x7f ? word : 0);
}

void wave_lane_add_transfer(struct buffer *out, const struct wave_transfer *listed, size_t lane)
{
    const struct transfer *transfer = &listed->transfer;
    const struct bus_info *bus = bus_find_opcode(transfer->opcode);
    bool named = lane >= BUS_LANES && has_lane(transfer, 1);

    if (lane != 1 && transfer->error != BUS_OK)
        buffer_printf(out, " %s:", bus_error_name(transfer->error));
    if (lane != 1)
        transfer_listing_add_fields(out, transfer, lane >= BUS_LANES);
    for (size_t i = 0; i < BUS_LANES; i++) {
        if ((lane < BUS_LANES && lane != i) || !has_lane(transfer, i))
            continue;
        buffer_printf(out, named ? " %s " : " %.0s", bus->fields[BUS_DATA + i].name);
        transfer_add_words(out, transfer, i);
        buffer_add_text(out, listed->words_left_out > 0 ? " …" : "");
    }
    if (character_of(transfer))
        buffer_printf(out, " '%c'", character_of(transfer));
    out->size -= out->size > 0 && out->bytes[out->size - 1] == ':';
}

/* What does not fit is cut between words, and the count of those takes its place. */
static void draw_transfer_text(struct area room, enum role role, const struct wave_transfer *listed,
                               size_t lane, bool began_before)
{
    const struct transfer *transfer = &listed->transfer;
    struct buffer all = { 0 };

    if (began_before && transfer->word_count > 1 && room.width >= 24)
        buffer_add_text(&all, " from its start:"); /* which is not what the lines under it show */
    wave_lane_add_transfer(&all, listed, lane);

    char *text = buffer_text(&all) + (all.size > 0);
    uint64_t words = (uint64_t)transfer->word_count + listed->words_left_out;
    struct label tail =
        label_printf(room.width >= 24 && words > 1 ? " … %s %s" : "…", units_grouped(words).text,
                     transfer->word_bits == 8 ? "B" : "words");
    bool fits = text_width(text) <= room.width && listed->words_left_out == 0;

    for (char *space = NULL; !fits && text_width(text) + text_width(tail.text) > room.width &&
                             (space = strrchr(text, ' '));)
        *space = '\0';
    if (!fits && character_of(transfer) && room.width < 6)
        area_put(room, room.width / 2, 0, (uint32_t)character_of(transfer), role);
    else if (fits || transfer->word_count == 1 || text_width(text) >= room.width)
        area_text(room, fits && text_width(text) + 2 <= room.width, 0, role, text);
    else
        area_printf(room, 0, 0, role, "%s%s", text, tail.text);
    buffer_free(&all);
}

static bool has_failed(const struct transfer *transfer)
{
    return transfer->error != BUS_OK && transfer->error != BUS_CUT;
}

static size_t lane_at(const struct transfer *transfer, int y, bool apart)
{
    return apart ? (size_t)y : has_lane(transfer, 1) ? BUS_LANES : 0;
}

/* Its ends are drawn unless they are out of sight, or share their column with more. */
static void draw_transfer(struct area area, const struct wave_lane *lane,
                          const struct wave_transfer *listed)
{
    const struct transfer *transfer = &listed->transfer;
    const struct wave_cell *cells = lane->row->cells;
    int from = (int)wave_view_column(lane->view, listed->time.start);
    int to = (int)wave_view_column(lane->view, listed->time.end);
    bool failed = has_failed(transfer);
    enum role role = failed ? ROLE_BADGE_BAD : ROLE_TRANSFER;
    bool apart = area.height > 1 && has_lane(transfer, 0) && has_lane(transfer, 1);
    bool began_before = listed->time.start < lane->view.range.start;
    bool ends = listed->time.end < lane->view.range.end && !transfer->more;

    if (to - from < 2 && character_of(transfer) && to > from && cells[from].changes <= 2)
        area_put(area, from, area.height - 1, (uint32_t)character_of(transfer), role);
    for (int y = apart ? 0 : area.height - 1; to - from >= 2 && y < area.height; y++) {
        struct area room = area_part(area, from + 1, y, to - from - 1, 1);

        area_fill(room, U'─', role);
        draw_transfer_text(room, role, listed, lane_at(transfer, y, apart), began_before);
        if (cells[from].changes <= 2 && (failed || cells[from].most != WAVE_FAILED))
            area_put(area, from, y,
                     began_before               ? U'◀'
                     : cells[from].changes == 2 ? U'┼'
                                                : U'├',
                     role);
        if (cells[to].changes <= 1)
            area_put(area, to, y, ends ? U'┤' : U'▶', role);
    }
}

static bool is_idle(const struct wave_cell *cell)
{
    return is_steady(cell) && cell->value == WAVE_IDLE;
}

/* One that is too short for its words, and stands alone, has them in the idle time after it. */
static void draw_beside(struct area area, const struct wave_lane *lane,
                        const struct wave_transfer *listed)
{
    const struct wave_cell *cells = lane->row->cells;
    const struct transfer *transfer = &listed->transfer;
    bool apart = area.height > 1 && has_lane(transfer, 0) && has_lane(transfer, 1);
    int from = (int)wave_view_column(lane->view, listed->time.start);
    int to = (int)wave_view_column(lane->view, listed->time.end);
    int end = to + 1;
    uint64_t changes = 0;

    if (to - from > BESIDE_COLUMNS || (from > 0 && cells[from - 1].value != WAVE_IDLE))
        return;
    for (int x = from; x <= to; x++)
        changes += cells[x].changes;
    while (end < columns_of(area, lane) && is_idle(&cells[end]))
        end++;
    for (int y = apart ? 0 : area.height - 1;
         changes <= 2 && end - to > 2 * BESIDE_COLUMNS && y < area.height; y++)
        draw_transfer_text(area_part(area, to + 1, y, end - to - 2, 1),
                           has_failed(transfer) ? ROLE_ERROR : ROLE_TEXT, listed,
                           lane_at(transfer, y, apart), false);
}

static void draw_bus(struct area area, const struct wave_lane *lane)
{
    for (int x = 0; x < columns_of(area, lane); x++) {
        const struct wave_cell *cell = &lane->row->cells[x];
        struct area column = area_part(area, x, 0, 1, area.height);

        if (!wave_cell_has(cell, WAVE_KNOWN))
            continue;
        if (cell->most == WAVE_FAILED)
            area_fill(column, '!', ROLE_BADGE_BAD);
        else if (cell->most != WAVE_IDLE || cell->changes > 0)
            area_fill(column, BUSY, lane->role);
        else
            area_fill(column, '_', ROLE_AXIS);
    }
    for (size_t i = 0; i < lane->row->transfers.count; i++) {
        draw_transfer(area, lane, &lane->row->transfers.items[i]);
        draw_beside(area, lane, &lane->row->transfers.items[i]);
    }
}

/* Over whatever else the column has, so that the shortest stretch shows. */
static void draw_state(struct area area, const struct wave_lane *lane, enum wave_state state,
                       uint32_t glyph, enum role role)
{
    for (int x = 0; x < columns_of(area, lane); x++)
        if (wave_cell_has(&lane->row->cells[x], state))
            area_put(area, x, area.height - 1, glyph, role);
}

void wave_lane_draw(struct area area, const struct wave_lane *lane)
{
    enum wave_form form = lane->row->form;

    if (lane->plotted)
        draw_plot(area, lane);
    else if (form == WAVE_WIRE || form == WAVE_EVENTS)
        draw_wire(area, lane);
    else if (form == WAVE_BUS)
        draw_bus(area, lane);
    else
        draw_word(area_part(area, 0, area.height - 1, area.width, 1), lane);
    draw_state(area, lane, WAVE_UNKNOWN, 'x', ROLE_ERROR);
    draw_state(area, lane, WAVE_GAP, U'░', ROLE_WARNING);
}
