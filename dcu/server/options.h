/* The command line of dcu. Its help, manual page and completion come from this table too. */
#pragma once

#include "dcu/server/shared.h"

struct dcu_option {
    const char *name, *value; /* the value's form is NULL where it takes none */
    bool alone;               /* else it goes with --listen */
    const char *help;
};

/* The last has no name. */
extern const struct dcu_option dcu_option_table[];

/* The words of a command line with --listen. The settings borrow from them. */
bool dcu_options_parse(char *const *words, size_t count, struct shared_settings *out,
                       struct error *err);
void dcu_options_explain(struct buffer *out);
/* Answers a shell, as base/offers.h says. */
void dcu_options_complete(char *const *words, size_t count, struct buffer *out);
