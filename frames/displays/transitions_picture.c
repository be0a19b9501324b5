/* Transitions: a state machine's table, from each row to each column. */
#include "frames/displays/transitions_picture.h"

#include <string.h>

enum { STATES_MAX = 32, GAP = 2, MARGIN = 2 };

struct table {
    const struct column *word;
    uint64_t states[STATES_MAX];
    int widths[STATES_MAX]; /* of their columns */
    size_t count;
    int heads; /* the width of the rows' names */
};

static const char corner[] = "from \\ to";

/* Its place, where it is added if it is new; STATES_MAX if there is no room. */
static size_t place_of(struct table *table, uint64_t state)
{
    size_t place = 0;

    while (place < table->count && table->states[place] != state)
        place++;
    if (place == table->count && place < STATES_MAX)
        table->states[table->count++] = state;
    return place;
}

/* By value; but texts, whose values are hashes, by name. */
static int compare_states(const void *first, const void *second, void *table)
{
    const struct column *word = ((struct table *)table)->word;
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    bool hashes = word->width == TEXT_STATE_BITS && MIN(a, b) >= TEXT_STATE_HASHES && word->names &&
                  value_names_kind(word->names) == NAMES_OF_VALUES;

    return hashes ? strverscmp(column_label(word, a).text, column_label(word, b).text)
                  : COMPARE(column_number(word, a), column_number(word, b));
}

static const struct word_tally *find_cell(const struct word_counts *words, uint64_t from,
                                          uint64_t to)
{
    for (size_t i = 0; i < words->count; i++)
        if (words->values[i].from == from && words->values[i].value == to)
            return &words->values[i];
    return NULL;
}

/* A value that has a name gets its row even if it never came, since that is worth seeing. */
static bool find_states(struct table *table, const struct word_counts *words)
{
    const struct value_names *names = table->word->names;

    for (size_t i = 0; i < words->count; i++)
        if (place_of(table, words->values[i].from) == STATES_MAX ||
            place_of(table, words->values[i].value) == STATES_MAX)
            return false;
    for (size_t i = 0; value_names_kind(names) == NAMES_OF_VALUES &&
                       value_names_count(names) <= STATES_MAX / 4 && i < value_names_count(names);
         i++)
        place_of(table, value_names_at(names, i)->first);
    return true;
}

static bool lay_out(struct table *table, const struct word_counts *words, struct area area)
{
    int width = 0;

    if (words->partial || !find_states(table, words))
        return false;
    qsort_r(table->states, table->count, sizeof *table->states, compare_states, table);
    table->heads = text_width(corner);
    for (size_t i = 0; i < table->count; i++) {
        table->widths[i] = text_width(column_label(table->word, table->states[i]).text);
        table->heads = MAX(table->heads, table->widths[i]);
    }
    for (size_t i = 0; i < words->count; i++) {
        int *own = &table->widths[place_of(table, words->values[i].value)];

        *own = MAX(*own, text_width(units_grouped(words->values[i].count).text));
    }
    for (size_t i = 0; i < table->count; i++)
        width += GAP + table->widths[i];
    return MARGIN + table->heads + width < area.width && (int)table->count < area.height;
}

bool transitions_draw_table(struct area area, const struct column *word,
                            const struct word_counts *words)
{
    struct table table = { .word = word };

    if (!lay_out(&table, words, area))
        return false;
    area_text(area, MARGIN, 0, ROLE_DIM, corner);
    for (size_t row = 0; row < table.count; row++) {
        int x = MARGIN + table.heads;

        area_text(area, MARGIN, (int)row + 1, ROLE_VALUE,
                  column_label(word, table.states[row]).text);
        for (size_t i = 0; i < table.count; i++) {
            const struct word_tally *taken = find_cell(words, table.states[row], table.states[i]);

            x += GAP + table.widths[i];
            if (row == 0)
                area_text_before(area, x, 0, ROLE_VALUE, column_label(word, table.states[i]).text);
            area_text_before(area, x, (int)row + 1, taken ? ROLE_TEXT : ROLE_DIM,
                             taken ? units_grouped(taken->count).text : "·");
        }
    }
    return true;
}
