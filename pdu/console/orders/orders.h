/* The commands of the : prompt. Keys and frames give the same ones. */
#pragma once

#include "pdu/console/orders/program_instance.h"
#include "pdu/console/session/player.h"
#include "pdu/console/session/session.h"

/* What an order can act on, and what it leaves for the console's loop to do. */
struct desk {
    struct session session;
    struct screen *screen;
    struct player *player;                   /* NULL unless a diskette is open */
    const char *given_diskette;              /* on the command line; or NULL */
    struct program_instance program, prompt; /* frame 16's, and the : prompt's */
    pid_t editor;                            /* $EDITOR, while it has the terminal; or 0 */
    char *edited_path;
    struct export *export; /* that is being written; or NULL */
    char *export_path;
    bool ascii;
    bool quit, wants_prompt, theme_changed;
};

typedef bool order_function(struct desk *desk, const word_list *words, const char *line,
                            struct error *err);

/* Each order uses what it needs of its parameters. */
#define ORDER(name)                                                              \
    bool name(struct desk *desk, __attribute__((unused)) const word_list *words, \
              __attribute__((unused)) const char *line, __attribute__((unused)) struct error *err)

/* Trust is what a restricted terminal lacks. */
enum {
    NEEDS_TRUST = 1,
    NEEDS_WIRES = 2,
    NEEDS_DISKETTE = 4,
    NEEDS_SOURCE = 8 /* wires or a fleet */
};

struct order {
    const char *name, *arguments, *help;
    size_t least, most;
    unsigned needs;
    order_function *run;
};

extern const struct order order_table[];
extern const size_t order_count;

bool orders_obey(struct desk *desk, const char *line, struct error *err);
/* The same for a line that the operator has typed, which may also be a statement. */
bool orders_obey_typed(struct desk *desk, const char *line, struct error *err);
/* Carries out what the screen has ordered, and tells it how that went. */
void orders_obey_screen(struct desk *desk);
/* What follows that many words of a line, as it was typed. */
const char *orders_rest(const char *line, int words);
/* NULL for one that is missing or empty, or the word "none". */
char *orders_argument(const word_list *words, size_t index);
/* Adds what can stand after `before` and starts with `start`. */
void orders_complete(const struct desk *desk, const char *before, const char *start,
                     word_list *out);
