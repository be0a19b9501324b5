#include "dcu/engine/units/duration_words.h"

#include "dcu/engine/units/durations.h"

bool duration_words_add(struct unit *unit, const struct instruction *in, struct error *err)
{
    struct durations *durations = unit->durations;

    if (!durations || durations->has_run)
        return FAIL(err, "unit u%u must be a timer that has not run yet", unit->number);

    struct duration_words *words = &durations->words;
    struct word_lines word = { unit->line_count, in->count,
                               in->opcode != ISA_KEY && in->arg[1] != 0 };

    if (in->opcode == ISA_IDS)
        word.width /= 2;
    if (word.width < 1 || word.width > ISA_WORD_BITS)
        return FAIL(err, "a word has from 1 to %d bits", ISA_WORD_BITS);
    if (in->opcode == ISA_KEY && words->key.width == 0) {
        words->key = word;
        durations->keyed = true;
    } else if (in->opcode == ISA_IDS && words->ids[ID_OF_REQUEST].width == 0) {
        words->ids[ID_OF_REQUEST] = words->ids[ID_OF_ANSWER] = word;
        words->ids[ID_OF_ANSWER].first += word.width;
    } else if (in->opcode == ISA_SHOW && durations->shown < SPECTRUM_SHOWN) {
        words->shown[durations->shown++] = word;
    } else {
        return FAIL(err, "a timer has one key, one pair of numbers, and shows up to %d words",
                    SPECTRUM_SHOWN);
    }
    return true;
}

static bool is_alike(const struct word_lines *a, const struct word_lines *b)
{
    return a->first == b->first && a->width == b->width && a->before == b->before;
}

bool duration_words_are_alike(const struct duration_words *a, const struct duration_words *b)
{
    bool alike = is_alike(&a->key, &b->key) && is_alike(a->ids, b->ids);

    for (size_t i = 0; i < SPECTRUM_SHOWN; i++)
        alike &= is_alike(&a->shown[i], &b->shown[i]);
    return alike;
}

/* Row -1 is the level before the block. */
static struct word_value read_row(const struct unit *unit, const struct word_lines *word,
                                  ptrdiff_t row)
{
    const struct trace *const *lines = unit->lines + word->first;
    ptrdiff_t at = row < 0 ? -1 : row / 64;
    unsigned shift = (unsigned)((size_t)row % 64);
    uint64_t bits = 0;
    uint64_t unknown = 0;

    for (size_t i = 0; i < word->width; i++) {
        bits = bits << 1 | (lines[i]->bits[at] >> shift & 1);
        if (lines[i]->unknown)
            unknown |= lines[i]->unknown->bits[at];
    }
    return unknown >> shift & 1 ? (struct word_value){ .unknown = true }
                                : (struct word_value){ .bits = bits };
}

struct word_value duration_words_read(struct durations *durations, const struct word_lines *word,
                                      const struct block *block, size_t row)
{
    struct word_value value = read_row(durations->unit, word, (ptrdiff_t)row - word->before);

    if (word->before && durations->race_at == 0 &&
        word_value_compare(value, read_row(durations->unit, word, (ptrdiff_t)row)) != 0)
        durations->race_at = block_time(block, row);
    return value;
}

void duration_words_fill(struct durations *durations, struct running *running,
                         const struct block *block, size_t row)
{
    const struct duration_words *words = &durations->words;

    if (words->key.width > 0)
        durations_set_key(durations, running,
                          duration_words_read(durations, &words->key, block, row));
    for (size_t i = 0; i < durations->shown; i++)
        if (words->shown[i].width > 0)
            running->values[i] = duration_words_read(durations, &words->shown[i], block, row);
}
