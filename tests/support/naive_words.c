/* The model's forms of docs/values.md, under "Words". */
#include <inttypes.h>

#include "tests/support/naive_maker.h"

enum { PENDING_BITS = 32, SUM_BITS_MAX = 48 };

static const struct naive_signal *add_word_or_signal(struct maker *m, const char *before)
{
    return chance_one_in(m->chance, 4) ? maker_add_signal(m, before, OR)
                                       : maker_add_word(m, before, OR);
}

static void take_shape(struct maker *m, const struct naive_signal *word)
{
    m->out.width = word->width;
    m->out.is_signed = word->is_signed;
}

static void copy(struct maker *m, size_t to, const struct naive_signal *word, size_t from)
{
    m->out.values[to] = word->values[from];
    m->out.unknown[to] = word->unknown[from];
}

/* With x as a value like the others. */
static bool differs(const struct maker *m, const struct naive_signal *word, size_t t)
{
    return !m->wave->at[t].fresh &&
           (word->values[t] != word->values[t - 1] || word->unknown[t] != word->unknown[t - 1]);
}

static void make_signed(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "signed(", OR);

    buffer_add_text(&m->text, ")");
    m->out.width = word->width;
    m->out.is_signed = true;
    for (size_t t = 0; t < m->wave->moments; t++)
        copy(m, t, word, t);
}

static size_t bits_needed(uint64_t number)
{
    return number < 2 ? 1 : 1 + bits_needed(number / 2);
}

/* One that leaves a sum room in 64 bits. */
static const struct naive_signal *add_narrow_word(struct maker *m, const char *before,
                                                  unsigned loosest)
{
    struct naive_signal word = naive_word(m->wave, m->chance, m->depth);

    if (word.width > SUM_BITS_MAX) {
        naive_signal_free(&word);
        word = naive_word(m->wave, m->chance, 0);
    }
    return maker_add_part(m, before, word, loosest);
}

static void make_sum(struct maker *m)
{
    bool subtracts = chance_one_in(m->chance, 2);
    const struct naive_signal *a = add_narrow_word(m, "", SUM);
    const struct naive_signal *b = NULL;
    uint64_t number = chance_size(m->chance, 12) - 1;

    if (chance_one_in(m->chance, 2))
        b = add_narrow_word(m, subtracts ? " - " : "+", PRIMARY);
    else
        buffer_printf(&m->text, "%s%" PRIu64, subtracts ? "-" : " + ", number);

    bool b_signed = b && b->is_signed;

    m->out.looseness = SUM;
    m->out.is_signed = subtracts || a->is_signed || b_signed;
    m->out.width = 1 + MAX(a->width + (b_signed && !a->is_signed),
                           (b ? b->width : bits_needed(number)) + (a->is_signed && !b_signed));
    for (size_t t = 0; t < m->wave->moments; t++) {
        i128 other = b ? naive_number(b, t) : number;

        m->out.values[t] =
            (uint64_t)(naive_number(a, t) + (subtracts ? -other : other)) & low_bits(m->out.width);
    }
    maker_spread_unknowns(m);
}

static void make_mask(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "", COMPARISON);
    uint64_t mask = chance_bits(m->chance) & low_bits(word->width);
    bool clears = chance_one_in(m->chance, 2);

    buffer_printf(&m->text, clears ? " & %" PRIu64 : " ^ 0x%" PRIx64, mask);
    m->out.looseness = clears ? AND : XOR;
    m->out.width = word->width;
    for (size_t t = 0; t < m->wave->moments; t++) {
        m->out.values[t] = clears ? word->values[t] & mask : word->values[t] ^ mask;
        m->out.unknown[t] = word->unknown[t] & (clears ? mask : UINT64_MAX);
    }
}

static void make_ones(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "ones(", OR);

    buffer_add_text(&m->text, ")");
    m->out.width = bits_needed(word->width);
    for (size_t t = 0; t < m->wave->moments; t++)
        m->out.values[t] = (uint64_t)__builtin_popcountll(word->values[t]);
    maker_spread_unknowns(m);
}

static void work_out_prev(struct maker *m, const struct naive_signal *word)
{
    buffer_add_text(&m->text, ")");
    take_shape(m, word);
    for (size_t t = 0; t < m->wave->moments; t++) {
        if (m->wave->at[t].fresh)
            m->out.unknown[t] = low_bits(word->width);
        else
            copy(m, t, !m->wave->tick_fs || differs(m, word, t) ? word : &m->out, t - 1);
    }
}

static void make_prev(struct maker *m)
{
    work_out_prev(m, maker_add_word(m, "prev(", OR));
}

void naive_form_of_prev(struct maker *m)
{
    work_out_prev(m, maker_add_signal(m, "prev(", OR));
}

static void make_hold(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "hold(", OR);
    bool stated = chance_one_in(m->chance, 3);

    maker_add_signal(m, ", on: ", OR);
    buffer_add_text(&m->text, stated ? ", latch: after)" : ")");
    take_shape(m, word);
    for (size_t t = 0; t < m->wave->moments; t++) {
        if (maker_acts(m, 1, t))
            copy(m, t, word, stated || !m->wave->tick_fs ? t : t - 1);
        else if (m->wave->at[t].fresh)
            m->out.unknown[t] = low_bits(word->width);
        else
            copy(m, t, &m->out, t - 1);
    }
}

static void make_filtered_word(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "filter(", OR);
    uint64_t quarters = maker_add_time(m, ", ");
    uint64_t stood = 0; /* for how many ticks before this one the word had its last value */

    buffer_add_text(&m->text, ")");
    take_shape(m, word);
    for (size_t t = 0; t < m->wave->moments; t++) {
        if (m->wave->at[t].fresh || quarters == 0)
            copy(m, t, word, t);
        else
            copy(m, t, 4 * stood >= quarters ? word : &m->out, t - 1);
        stood = m->wave->at[t].fresh || differs(m, word, t) ? 1 : stood + 1;
    }
}

static void make_slice(struct maker *m)
{
    const struct naive_signal *word = maker_add_word(m, "(", OR);
    size_t high = 1 + chance_below(m->chance, word->width - 1);
    size_t low = chance_below(m->chance, high);

    buffer_printf(&m->text, ")[%zu:%zu]", high, low);
    m->out.width = high - low + 1;
    for (size_t t = 0; t < m->wave->moments; t++) {
        m->out.values[t] = word->values[t] >> low & low_bits(m->out.width);
        m->out.unknown[t] = word->unknown[t] >> low & low_bits(m->out.width);
    }
}

static void make_changed(struct maker *m)
{
    const struct naive_signal *word = add_word_or_signal(m, "changed(");
    uint64_t seen = 0; /* the bits that have had a level */
    uint64_t last = 0;

    buffer_add_text(&m->text, ")");
    for (size_t t = 0; t < m->wave->moments; t++) {
        uint64_t known = ~word->unknown[t];

        seen = m->wave->at[t].fresh ? 0 : seen;
        m->out.values[t] = ((word->values[t] ^ last) & known & seen) != 0;
        last = word->values[t] | (last & ~known);
        seen |= known;
    }
}

/* Each tick of changed(W) is an event, also where they follow each other without a pause. */
static void make_pending(struct maker *m)
{
    bool of_changes = chance_one_in(m->chance, 2);
    const struct naive_signal *a =
        of_changes ? maker_add_part(m, "pending(",
                                    maker_run(make_changed, m->wave, m->chance, m->depth + 1), OR)
                   : maker_add_signal(m, "pending(", OR);

    maker_add_signal(m, ", ", OR);
    buffer_add_text(&m->text, ")");
    m->out.width = PENDING_BITS;
    m->out.is_signed = true;
    for (size_t t = 0; t < m->wave->moments; t++) {
        uint64_t count = (m->wave->at[t].fresh ? 0 : m->out.values[t - 1]) +
                         (of_changes ? a->values[t] : maker_acts(m, 0, t));

        m->out.values[t] = count - (count > 0 && maker_acts(m, 1, t));
    }
}

void naive_form_of_word(struct maker *m)
{
    static void (*const forms[])(struct maker * m) = {
        make_signed,        make_signed,  make_sum,   make_sum,  make_ones, make_prev,
        make_filtered_word, make_pending, make_slice, make_hold, make_mask,
    };

    CHANCE_PICK(m->chance, forms)(m);
}
