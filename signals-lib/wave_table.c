#include "signals-lib/wave_table.h"

enum wave_form wave_form_of(const struct column *column)
{
    if (column->bus || column->was_bus)
        return WAVE_BUS;
    if (column->sensor)
        return WAVE_REAL;
    if (column->is_signed && column->width <= ISA_WORD_BITS)
        return WAVE_SIGNED;
    return column->word || column->width > 1 ? WAVE_UNSIGNED : WAVE_WIRE;
}

void wave_table_free(struct wave_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        struct wave_row *row = &table->rows.items[i];

        column_free(&row->column);
        free(row->cells);
        free(row->transfers.items);
        buffer_free(&row->words);
    }
    free(table->rows.items);
    *table = (struct wave_table){ 0 };
}
