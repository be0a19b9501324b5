/* Keys become named actions through tables, which also feed the key bar and the help. */
#pragma once

#include "base/base.h"

/* A key is a Unicode character, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    /* Of the mouse. A frame may bind the wheel; if it does not, that is Up and Down. */
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

enum action {
    ACTION_NONE,
    /* Of every frame. */
    ACTION_DISPLAY, /* the first of five, one for each digit */
    ACTION_DISPLAY_2,
    ACTION_DISPLAY_3,
    ACTION_DISPLAY_4,
    ACTION_DISPLAY_5,
    ACTION_SETUP,
    ACTION_NEXT_FRAME,
    ACTION_PREVIOUS_FRAME,
    ACTION_MENU,
    ACTION_HOLD,
    ACTION_LONGER,
    ACTION_SHORTER,
    ACTION_PRINT,
    ACTION_TRIGGER,
    ACTION_RECORD,
    ACTION_KEEP,
    ACTION_STEP_BACK,
    ACTION_STEP_ON,
    ACTION_ALERT,
    ACTION_RESTART,
    ACTION_CALENDAR,
    ACTION_PROMPT,
    ACTION_HELP,
    ACTION_BACK,
    ACTION_QUIT,
    /* Of some. The first eight move a cursor. */
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_CHOOSE,
    ACTION_TOGGLE,
    ACTION_SEARCH,
    ACTION_NEXT_DISPLAY,
    ACTION_WHOLE_RUN,
    ACTION_MEASURE,
    ACTION_SCALE,
    ACTION_AXIS,
    ACTION_COARSER,
    ACTION_FINER,
    ACTION_FIT,
    ACTION_CLEAR,
    ACTION_ADD,
    ACTION_DELETE,
    ACTION_RENAME,
    ACTION_INVERT,
    ACTION_GO_TO,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_NEXT_ALERT,
    ACTION_NEXT_KEPT,
    ACTION_WAVEFORM,
    ACTION_BARS,
    ACTION_OTHER_VIEW,
    ACTION_NEXT_EDGE,
    ACTION_PREVIOUS_EDGE,
    ACTION_NEXT_ERROR,
    ACTION_PREVIOUS_ERROR,
    ACTION_PREVIOUS_WORST,
    ACTION_NEXT_WORST,
    ACTION_MARK_A,
    ACTION_MARK_B,
    ACTION_OPEN_HISTORY,
    ACTION_OPEN_SPECTRUM,
    ACTION_OPEN_WORDMAP,
    ACTION_OPEN_DECODE,
    ACTION_SAVE,
};

/* Up to five keys that go together, such as + and -. A table ends with an empty one. */
struct binding {
    uint32_t keys[5];
    enum action first; /* of the first key; each further key has the next action */
    const char *label; /* NULL where the row before speaks for these keys too */
    const char *brief; /* for the key bar; NULL keeps it off */
    const char *help;
};

static inline enum action bindings_find(const struct binding *table, uint32_t key)
{
    for (; table->first != ACTION_NONE; table++)
        for (unsigned i = 0; i < COUNT_OF(table->keys) && table->keys[i]; i++)
            if (table->keys[i] == key)
                return table->first + i;
    return ACTION_NONE;
}

#define BIND_UP_DOWN(brief, help)                                   \
    {                                                               \
        { PRESS_UP, PRESS_DOWN }, ACTION_UP, "Up Down", brief, help \
    }
#define BIND_LEFT_RIGHT(brief, help)                                        \
    {                                                                       \
        { PRESS_LEFT, PRESS_RIGHT }, ACTION_LEFT, "Left Right", brief, help \
    }
#define BIND_PAGES                                                                              \
    {                                                                                           \
        { PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END }, ACTION_PAGE_UP, "PgUp PgDn", \
            NULL, "a page; also Home and End"                                                   \
    }
#define BIND_END                             \
    {                                        \
        { 0 }, ACTION_NONE, NULL, NULL, NULL \
    }

static inline bool action_leaps(enum action action)
{
    return action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN || action == ACTION_FIRST ||
           action == ACTION_LAST;
}

/* Moves a cursor among `count` things for one of the eight moving actions; false for any other. */
static inline bool action_moves(enum action action, uint64_t *cursor, uint64_t count, uint64_t page)
{
    bool back = action == ACTION_UP || action == ACTION_LEFT || action == ACTION_PAGE_UP ||
                action == ACTION_FIRST;
    uint64_t step = action == ACTION_FIRST || action == ACTION_LAST ? count
                    : action_leaps(action)                          ? page
                                                                    : 1;

    if (!back && !action_leaps(action) && action != ACTION_DOWN && action != ACTION_RIGHT)
        return false;
    *cursor = MIN(*cursor, count - (count > 0));
    if (back)
        *cursor -= MIN(*cursor, step);
    else
        *cursor += MIN(step, count - (count > 0) - *cursor);
    return true;
}
