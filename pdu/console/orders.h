/* The commands of the : prompt. Keys and frames give the same ones. */
#pragma once

#include "pdu/console/session.h"

/* What an order can act on, and what it leaves for the console's loop to do. */
struct desk {
    struct session session;
    struct screen *screen;
    bool ascii;
    bool quit, wants_prompt, theme_changed;
};

struct order {
    const char *name, *arguments, *help;
    size_t least, most;
    bool unrestricted; /* it is refused on a restricted terminal */
    bool (*run)(struct desk *desk, const word_list *words, const char *line, struct error *err);
};

extern const struct order order_table[];
extern const size_t order_count;

bool orders_obey(struct desk *desk, const char *line, struct error *err);
/* Carries out what the screen has ordered, and tells it how that went. */
void orders_obey_screen(struct desk *desk);
/* Adds what can stand after `before` and starts with `start`. */
void orders_complete(const struct scope *scope, const char *before, const char *start,
                     word_list *out);
