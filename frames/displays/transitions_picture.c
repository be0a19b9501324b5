/* Transitions: a state machine's table, from each row to each column. */
#include "frames/displays/transitions_picture.h"

enum { STATES_MAX = 32, GAP = 2, MARGIN = 2 };

struct table {
    const struct column *word;
    uint64_t states[STATES_MAX]; /* in rising order */
    int widths[STATES_MAX];      /* of their columns */
    size_t count;
    int heads; /* the width of the rows' names */
};

static const char corner[] = "from \\ to";

/* Its place, where it is added if it is new; STATES_MAX if there is no room. */
static size_t place_of(struct table *table, uint64_t state)
{
    size_t place = 0;

    while (place < table->count && table->states[place] < state)
        place++;
    if (place < table->count && table->states[place] == state)
        return place;
    if (table->count == STATES_MAX)
        return STATES_MAX;
    for (size_t i = table->count++; i > place; i--)
        table->states[i] = table->states[i - 1];
    table->states[place] = state;
    return place;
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
    size_t next = 0; /* the tallies are in the order of the cells */

    if (!lay_out(&table, words, area))
        return false;
    area_text(area, MARGIN, 0, ROLE_DIM, corner);
    for (size_t row = 0; row < table.count; row++) {
        int x = MARGIN + table.heads;

        area_text(area, MARGIN, (int)row + 1, ROLE_VALUE,
                  column_label(word, table.states[row]).text);
        for (size_t i = 0; i < table.count; i++) {
            bool taken = next < words->count && words->values[next].from == table.states[row] &&
                         words->values[next].value == table.states[i];

            x += GAP + table.widths[i];
            if (row == 0)
                area_text_before(area, x, 0, ROLE_VALUE, column_label(word, table.states[i]).text);
            area_text_before(area, x, (int)row + 1, taken ? ROLE_TEXT : ROLE_DIM,
                             taken ? units_grouped(words->values[next++].count).text : "·");
        }
    }
    return true;
}
