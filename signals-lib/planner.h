/* What a kind of measurement works with while a display is compiled into a plan. */
#pragma once

#include "signals-lib/measurement.h"

struct planner {
    struct plan *plan;
    const struct scope *scope;
    struct circuit *circuit;
    struct compiler *compiler;
    struct error *err;
    size_t plain_count;
    uint32_t entry; /* for the next column */
    uint16_t event; /* that a word is the id of; else ISA_LOW */
};

bool planner_add_column(struct planner *planner, const char *name, const struct node_word *value);
/* For counters, which take millions of these. Its place among the plan's nodes has ISA_LOW. */
bool planner_add_plain(struct planner *planner, struct pin pin, const char *name);
/* A column for each probe that matches. It is an error if there is none, and none can come. */
bool planner_add_pattern(struct planner *planner, const char *pattern);
/*
 * The same for those that the plan has not seen. Newcomers count even if they have gone again,
 * since the cursor has yet to pass their time.
 */
bool planner_add_matches(struct planner *planner, const char *pattern, bool newcomers);
/* Once all is compiled: gives --names or --elf to the column that they are meant for. */
bool planner_take_names(struct planner *planner);
/* Leaves `*out` as it is where the option was not given. The plan gains that node either way. */
bool planner_option_signal(struct planner *planner, enum display_option option, uint16_t *out);
