#include "tests/support/naive_signal.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "tests/support/naive_maker.h"

void naive_signal_free(struct naive_signal *signal)
{
    free(signal->text);
    free(signal->values);
    free(signal->unknown);
    free(signal->levels);
}

static struct naive_signal begin(const struct wave *wave, size_t width, char *text)
{
    return (struct naive_signal){ .text = text,
                                  .values = memory_new(wave->moments, sizeof(uint64_t)),
                                  .unknown = memory_new(wave->moments, sizeof(uint64_t)),
                                  .levels = memory_new(wave->moments, sizeof(enum level)),
                                  .width = width };
}

static struct naive_signal finish(const struct wave *wave, struct naive_signal out)
{
    for (size_t t = 0; t < wave->moments; t++) {
        out.values[t] &= ~out.unknown[t];
        if (!out.unknown[t])
            out.levels[t] = out.values[t] ? HIGH : LOW;
        else if (!wave->at[t].fresh)
            out.levels[t] = out.levels[t - 1];
    }
    return out;
}

void maker_spread_unknowns(struct maker *m)
{
    for (size_t t = 0; t < m->wave->moments; t++)
        for (size_t i = 0; i < m->part_count; i++)
            m->out.unknown[t] |= m->parts[i].unknown[t] ? low_bits(m->out.width) : 0;
}

const struct naive_signal *maker_add_part(struct maker *m, const char *before,
                                          struct naive_signal part, unsigned loosest)
{
    buffer_printf(&m->text, part.looseness > loosest ? "%s(%s)" : "%s%s", before, part.text);
    m->parts[m->part_count] = part;
    return &m->parts[m->part_count++];
}

const struct naive_signal *maker_add_signal(struct maker *m, const char *before, unsigned loosest)
{
    return maker_add_part(m, before, naive_signal(m->wave, m->chance, m->depth), loosest);
}

const struct naive_signal *maker_add_word(struct maker *m, const char *before, unsigned loosest)
{
    return maker_add_part(m, before, naive_word(m->wave, m->chance, m->depth), loosest);
}

void maker_add_signals(struct maker *m, const char *before, size_t count)
{
    for (size_t i = 0; i < count; i++)
        maker_add_signal(m, i ? ", " : before, OR);
}

uint64_t maker_add_time(struct maker *m, const char *before)
{
    uint64_t quarters = chance_size(m->chance, chance_one_in(m->chance, 5) ? 15 : 7) - 1;

    buffer_printf(&m->text, "%s%s", before, wave_time(m->wave, quarters).text);
    return quarters;
}

bool maker_acts(const struct maker *m, size_t part, size_t t)
{
    return naive_has_event(m->wave, &m->parts[part], t);
}

static void make_not(struct maker *m)
{
    const uint64_t *a =
        maker_add_signal(m, chance_one_in(m->chance, 2) ? "!" : "~", PRIMARY)->values;

    for (size_t t = 0; t < m->wave->moments; t++)
        m->out.values[t] = !a[t];
    maker_spread_unknowns(m);
}

static void make_unknown(struct maker *m)
{
    const struct naive_signal *a = chance_one_in(m->chance, 2) ? maker_add_signal(m, "unknown(", OR)
                                                               : maker_add_word(m, "unknown(", OR);

    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++)
        m->out.values[t] = a->unknown[t] != 0;
}

static void make_gate(struct maker *m)
{
    static const char *const signs[] = { [AND] = " & ", [XOR] = "^", [OR] = " | " };
    unsigned gate = m->out.looseness = AND + (unsigned)chance_below(m->chance, 3);
    const struct naive_signal *a = maker_add_signal(m, "", gate);
    const struct naive_signal *b = maker_add_signal(m, signs[gate], gate);

    for (size_t t = 0; t < m->wave->moments; t++) {
        bool x = a->values[t];
        bool y = b->values[t];
        bool decided =
            gate == AND ? (!x && !a->unknown[t]) || (!y && !b->unknown[t]) : gate == OR && (x || y);

        m->out.values[t] = gate == AND ? x && y : gate == OR ? x || y : x != y;
        m->out.unknown[t] = !decided && (a->unknown[t] || b->unknown[t]);
    }
}

static void add_number(struct maker *m, const char *before, i128 number, size_t width)
{
    uint64_t size = (uint64_t)(number < 0 ? -number : number);

    buffer_printf(&m->text, "%s%s", before, number < 0 ? "-" : "");
    if (chance_one_in(m->chance, 3))
        buffer_printf(&m->text, size % 2 ? "%zu'd%" PRIu64 : "%zu'h%" PRIx64, width, size);
    else
        buffer_printf(&m->text, size % 2 ? "%" PRIu64 : "0x%" PRIx64, size);
}

static void make_comparison(struct maker *m)
{
    static const struct {
        const char *sign;
        bool holds[3]; /* for less, equal and greater */
    } relations[] = { { " == ", { 0, 1, 0 } }, { "!=", { 1, 0, 1 } },  { " < ", { 1, 0, 0 } },
                      { "<=", { 1, 1, 0 } },   { " > ", { 0, 0, 1 } }, { " >= ", { 0, 1, 1 } } };
    size_t which = chance_below(m->chance, COUNT_OF(relations));
    const char *sign = relations[which].sign;
    const struct naive_signal *a = maker_add_word(m, "", SUM);
    const struct naive_signal *b = NULL;
    i128 number = naive_number(a, chance_below(m->chance, m->wave->moments));
    uint64_t ignored = 0;

    if (chance_one_in(m->chance, 3)) {
        b = maker_add_word(m, sign, SUM);
    } else if (which < 2 && chance_one_in(m->chance, 2)) {
        ignored = chance_bits(m->chance);
        ignored &= low_bits(a->width);
        buffer_printf(&m->text, "%s%s", sign,
                      chance_one_in(m->chance, 2) ? "0b" : label_printf("%zu'b", a->width).text);
        for (size_t bit = a->width; bit-- > 0;)
            text_add(&m->text,
                     ignored >> bit & 1 ? 'x' : '0' + (uint32_t)((uint64_t)number >> bit & 1));
    } else {
        number += number < low_bits(a->width - a->is_signed) && chance_one_in(m->chance, 4);
        add_number(m, sign, number, a->width);
    }
    m->out.looseness = COMPARISON;
    for (size_t t = 0; t < m->wave->moments; t++) {
        i128 other = b ? naive_number(b, t) : number;
        int order = ignored ? COMPARE(a->values[t] & ~ignored,
                                      (uint64_t)other & low_bits(a->width) & ~ignored)
                            : COMPARE(naive_number(a, t), other);

        m->out.values[t] = relations[which].holds[1 + order];
        m->out.unknown[t] = (a->unknown[t] & ~ignored) || (b && b->unknown[t]);
    }
}

static void make_lut(struct maker *m)
{
    uint64_t table = chance_below(m->chance, 1 << 16);

    maker_add_signals(m, label_printf("lut(0x%" PRIx64 ", ", table).text, 4);
    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++) {
        uint64_t place = 0;

        for (size_t i = 0; i < 4; i++)
            place = 2 * place + m->parts[i].values[t];
        m->out.values[t] = table >> place & 1;
    }
    maker_spread_unknowns(m);
}

static void filter(const struct wave *wave, const enum level *a, uint64_t quarters, uint64_t *out)
{
    uint64_t held = 0; /* for how many ticks before this one `a` had its last level */

    for (size_t t = 0; t < wave->moments; t++) {
        if (wave->at[t].fresh || quarters == 0)
            out[t] = a[t] == HIGH;
        else
            out[t] = 4 * held >= quarters ? a[t - 1] == HIGH : out[t - 1];
        held = !wave->at[t].fresh && (a[t] == HIGH) == (a[t - 1] == HIGH) ? held + 1 : 1;
    }
}

static void make_filter(struct maker *m)
{
    const enum level *a = maker_add_signal(m, "filter(", OR)->levels;

    filter(m->wave, a, maker_add_time(m, ", "), m->out.values);
    buffer_add_text(&m->text, ")");
}

static void make_edge(struct maker *m)
{
    bool rise = chance_one_in(m->chance, 2);
    const enum level *a = maker_add_signal(m, rise ? "rise(" : "fall(", OR)->levels;

    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++)
        m->out.values[t] =
            !m->wave->at[t].fresh && a[t] == (rise ? HIGH : LOW) && a[t - 1] == (rise ? LOW : HIGH);
}

static void make_latch(struct maker *m)
{
    maker_add_signals(m, "latch(", 2);
    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++)
        m->out.values[t] = !maker_acts(m, 1, t) &&
                           (maker_acts(m, 0, t) || (!m->wave->at[t].fresh && m->out.values[t - 1]));
}

static void make_sequence(struct maker *m)
{
    size_t step = 0;
    size_t began = 0;

    maker_add_signals(m, "seq(", 2 + chance_below(m->chance, 3));

    uint64_t quarters = chance_one_in(m->chance, 2) ? maker_add_time(m, ", within: ") : UINT64_MAX;

    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++) {
        if (m->wave->at[t].fresh || step == m->part_count || 4 * (t - began) > quarters)
            step = 0;
        if (step == 0)
            began = t;
        step += maker_acts(m, step, t);
        m->out.values[t] = step == m->part_count;
    }
}

static void make_divide(struct maker *m)
{
    uint64_t every = chance_size(m->chance, 4);
    uint64_t seen = 0;

    maker_add_signal(m, "divide(", OR);
    buffer_printf(&m->text, ", %" PRIu64 ")", every);
    for (size_t t = 0; t < m->wave->moments; t++) {
        seen = (m->wave->at[t].fresh ? 0 : seen) + maker_acts(m, 0, t);
        m->out.values[t] = maker_acts(m, 0, t) && seen % every == 0;
    }
}

static void make_burst(struct maker *m)
{
    uint64_t least = chance_size(m->chance, 3);
    uint64_t young = 0; /* events from `oldest` on */
    size_t oldest = 0;

    maker_add_signal(m, "burst(", OR);

    uint64_t quarters = maker_add_time(m, label_printf(", %" PRIu64 ", ", least).text);

    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++) {
        young += maker_acts(m, 0, t);
        for (;
             oldest <= t && ((m->wave->at[t].fresh && oldest < t) || 4 * (t - oldest) >= quarters);
             oldest++)
            young -= maker_acts(m, 0, oldest);
        m->out.values[t] = young >= least;
    }
}

static void make_join(struct maker *m)
{
    size_t count = 2 + chance_below(m->chance, PARTS_MAX - 1);

    m->out.width = 0;
    for (size_t i = 0; i < count; i++) {
        bool word = m->out.width <= 24 && chance_one_in(m->chance, 4);
        const struct naive_signal *part = maker_add_part(
            m, i ? "," : "{",
            word ? naive_word(m->wave, m->chance, 0) : naive_signal(m->wave, m->chance, m->depth),
            OR);

        m->out.width += part->width;
        for (size_t t = 0; t < m->wave->moments; t++) {
            m->out.values[t] = m->out.values[t] << part->width | part->values[t];
            m->out.unknown[t] = m->out.unknown[t] << part->width | part->unknown[t];
        }
    }
    buffer_add_text(&m->text, "}");
}

static void make_encode(struct maker *m)
{
    maker_add_signals(m, "encode(", 2 + chance_below(m->chance, PARTS_MAX - 1));
    buffer_add_text(&m->text, ")");
    m->out.width = m->part_count < 4 ? 2 : 3;
    for (size_t t = 0; t < m->wave->moments; t++)
        for (size_t place = m->part_count; place > 0; place--)
            m->out.values[t] = m->parts[place - 1].values[t] ? place : m->out.values[t];
    maker_spread_unknowns(m);
}

struct naive_signal maker_run(void (*form)(struct maker *m), const struct wave *wave,
                              struct chance *chance, unsigned depth)
{
    struct maker m = {
        .wave = wave, .chance = chance, .depth = depth - 1, .out = begin(wave, 1, NULL)
    };

    form(&m);
    m.out.text = buffer_text(&m.text);
    for (size_t i = 0; i < m.part_count; i++)
        naive_signal_free(&m.parts[i]);
    return finish(wave, m.out);
}

struct naive_signal naive_range(const struct wave *wave, size_t high, size_t low)
{
    struct naive_signal out = begin(wave, high - low + 1,
                                    high > low          ? memory_format("D[%zu:%zu]", high, low)
                                    : high < WAVE_WIRES ? memory_format("D%zu", high)
                                                        : memory_format("D[%zu]", high));

    for (size_t t = 0; t < wave->moments; t++) {
        out.values[t] = wave->at[t].probes >> low & low_bits(out.width);
        out.unknown[t] = wave->at[t].unknown >> low & low_bits(out.width);
    }
    return finish(wave, out);
}

struct naive_signal naive_filtered(const struct wave *wave, struct naive_signal a, uint64_t ticks)
{
    struct naive_signal out =
        begin(wave, 1, memory_format("filter(%s, %s)", a.text, wave_time(wave, 4 * ticks).text));

    filter(wave, a.levels, 4 * ticks, out.values);
    naive_signal_free(&a);
    return finish(wave, out);
}

struct naive_signal naive_signal(const struct wave *wave, struct chance *chance, unsigned depth)
{
    static void (*const ways[])(struct maker * m) = {
        make_not,    make_gate,    make_gate,       make_gate,          make_comparison, make_lut,
        make_filter, make_filter,  make_latch,      make_sequence,      make_divide,     make_burst,
        make_edge,   make_unknown, make_comparison, naive_form_of_prev,
    };
    size_t probe = chance_below(chance, WAVE_WIRES + 2);

    if (depth > 0 && !chance_one_in(chance, 4))
        return maker_run(CHANCE_PICK(chance, ways), wave, chance, depth);
    return naive_range(wave, probe, probe);
}

struct naive_signal naive_word(const struct wave *wave, struct chance *chance, unsigned depth)
{
    static void (*const ways[])(struct maker * m) = {
        make_encode,        make_join,          make_join,
        naive_form_of_word, naive_form_of_word, naive_form_of_word,
    };

    if (depth > 0 && !chance_one_in(chance, 4))
        return maker_run(CHANCE_PICK(chance, ways), wave, chance, depth);
    if (chance_one_in(chance, 2))
        return naive_range(wave, WAVE_WIRES + chance_size(chance, 5) % 32, WAVE_WIRES);

    size_t high = 1 + chance_below(chance, WAVE_WIRES - 1);

    return naive_range(wave, high, chance_below(chance, high));
}
