#include "dcu/sources/test/wave.h"

void pen_set_word(struct pen *pen, unsigned line, unsigned width, uint64_t value)
{
    unsigned shift = pen->first + line;

    ARRAY_PUSH(pen->wave->strokes,
               { pen_tick(pen), low_bits(width) << shift, (value & low_bits(width)) << shift,
                 pen->wave->strokes.count });
}

void pen_set(struct pen *pen, unsigned line, bool level)
{
    pen_set_word(pen, line, 1, level);
}

void pen_hold(struct pen *pen, unsigned line, bool level, double bits)
{
    pen_set(pen, line, level);
    pen->now += bits * pen->bit;
}

static int by_time(const void *left, const void *right)
{
    const struct stroke *a = left;
    const struct stroke *b = right;

    return a->tick != b->tick ? COMPARE(a->tick, b->tick) : COMPARE(a->order, b->order);
}

void wave_settle(struct wave *wave)
{
    struct stroke *strokes = wave->strokes.items;
    size_t count = wave->strokes.count;
    uint64_t before = wave->levels;
    uint64_t levels = before;
    size_t kept = 0;

    if (count > 0)
        qsort(strokes, count, sizeof *strokes, by_time);
    for (size_t i = 0; i < count; i++) {
        levels = (levels & ~strokes[i].lines) | strokes[i].levels;
        if (levels != before && (i + 1 == count || strokes[i + 1].tick != strokes[i].tick)) {
            strokes[kept] = (struct stroke){ strokes[i].tick, levels ^ before, levels, kept };
            before = levels;
            kept++;
        }
    }
    wave->strokes.count = kept;
}

void wave_continue(struct wave *wave)
{
    if (wave->strokes.count > 0)
        wave->levels = wave->strokes.items[wave->strokes.count - 1].levels;
    wave->strokes.count = 0;
}

uint64_t *wave_samples(struct wave *wave, size_t count)
{
    uint64_t *samples = memory_new(count, sizeof *samples);
    uint64_t levels = wave->levels;
    size_t next = 0;

    wave_settle(wave);
    for (size_t tick = 0; tick < count; tick++) {
        if (next < wave->strokes.count && wave->strokes.items[next].tick == tick)
            levels = wave->strokes.items[next++].levels;
        samples[tick] = levels;
    }
    return samples;
}
