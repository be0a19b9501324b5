/* A word map's transitions, as a state machine's table. */
#pragma once

#include "frames/picture.h"

/* False, and nothing is drawn, if it does not fit. */
bool transitions_draw_table(struct area area, const struct column *word,
                            const struct word_counts *words);
