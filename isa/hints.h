/*
 * Hints: what the user tells a capture's reader that the file itself does not say. Each is an
 * option of both programs, and crosses the link as the text NAME=VALUE of a `hint` instruction.
 */
#pragma once

#include "base/error.h"

enum hint {
    HINT_THRESHOLD,  /* a list of [NAME=]VOLTS */
    HINT_HYSTERESIS, /* the same */
    HINT_COLUMNS,    /* a list of NAME=ROLE */
    HINT_TIME_UNIT,
    HINT_DECIMAL,
    HINT_DATES,
    HINT_FOLLOW, /* an option without a value, which is kept as "yes" */
    HINTS
};

#define HINT_BYTES 1024
#define HINT_ROLES "time|logic|analog|hex|decimal|signed|octal|binary|skip"
#define HINT_DECIMALS "point|comma"
#define HINT_DATE_ORDERS "dmy|mdy"

/* All zeros has none. Whatever is in it has passed hints_set(). */
struct hints {
    char values[HINTS][HINT_BYTES];
};

/* The options' names, without dashes. */
extern const char *const hint_names[HINTS];

/* HINTS where there is none of that name. */
enum hint hints_find(const char *name);
/* The caller adds the option's name to the message. */
bool hints_set(struct hints *hints, enum hint hint, const char *value, struct error *err);
/* Takes NAME=VALUE. */
bool hints_take(struct hints *hints, const char *text, struct error *err);
/* The first one that is given; else HINTS. */
enum hint hints_first(const struct hints *hints);

/* One item of a list. */
struct hint_item {
    char text[HINT_BYTES];
    const char *name; /* NULL where the item is only a value */
    const char *value;
};

/* Takes the next item off `*list`; false at its end. */
bool hints_next(const char **list, struct hint_item *item);
/*
 * Picovolts or picoamperes, from such as 1.5, -0.2V or 100uA. `*unit` becomes 'V', 'A', or 0 where
 * the text names neither.
 */
bool hints_parse_level(const char *text, i128 *pico, char *unit, struct error *err);
