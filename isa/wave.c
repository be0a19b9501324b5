#include "isa/wave.h"

uint64_t wave_view_grain(struct wave_view view)
{
    uint64_t quarter = (view.range.end - view.range.start) / view.columns / 4;

    return quarter ? UINT64_C(1) << (63 - __builtin_clzll(quarter)) : 1;
}

uint64_t wave_view_start(struct wave_view view, size_t column)
{
    uint64_t within = wave_view_grain(view) - 1;
    u128 before = (u128)(view.range.end - view.range.start) * column;

    if (column >= view.columns)
        return view.range.end > TICK_NEVER - within ? TICK_NEVER
                                                    : (view.range.end + within) & ~within;
    return (view.range.start + (uint64_t)((before + view.columns - 1) / view.columns)) & ~within;
}

void wave_view_list_starts(struct wave_view view, uint64_t *starts)
{
    uint64_t within = wave_view_grain(view) - 1;
    uint64_t step = (view.range.end - view.range.start) / view.columns;
    uint64_t rest = (view.range.end - view.range.start) % view.columns;
    uint64_t tick = view.range.start;
    uint64_t parts = view.columns - 1;

    for (size_t column = 0; column < view.columns; column++) {
        bool carry = parts + rest >= view.columns;

        starts[column] = tick & ~within;
        tick += step + carry;
        parts = parts + rest - (carry ? view.columns : 0);
    }
    starts[view.columns] = wave_view_start(view, view.columns);
}

size_t wave_view_column(struct wave_view view, uint64_t tick)
{
    uint64_t length = view.range.end - view.range.start;
    uint64_t into = CLAMP(tick, view.range.start, view.range.end - 1) - view.range.start;
    size_t column = (size_t)((u128)into * view.columns / length);

    return column + (column + 1 < view.columns && length > view.columns &&
                     wave_view_start(view, column + 1) <= tick);
}
