/* What the two halves of the model's parser share: model.c declares, and route.c compiles steps. */
#pragma once

#include "dcu/sources/sim/model.h"
#include "dcu/sources/sim/script.h"

/* The steps that an "end" closes. */
#define ROUTE_BLOCKS "hold during if pick repeat"

struct routine {
    word_list heading; /* its name, then those of its arguments */
    size_t line;
};

struct parser {
    struct script script;
    struct sim_model *model;
    ARRAY(struct routine) routines;
    const struct sim_setting *settings;
    size_t setting_count;
    unsigned depth;   /* of the blocks and routines around the present step */
    uint32_t repeats; /* how many of them are repeats */
};

/* A kind of line, known by its first word. */
struct statement {
    const char *keyword, *form;
    bool (*parse)(struct parser *parser);
};

/* These give SIM_NONE, and NULL, where there is none of that name. */
uint32_t parser_find_signal(const struct parser *parser, const char *name);
const struct routine *parser_find_routine(const struct parser *parser, const char *name);

/* Whether a line that starts with `word` belongs inside a job or routine, or outside them. */
bool parser_is_step(const char *word);
bool parser_is_declaration(const char *word);

/* Parses the present line by the row of `table` that has its first word. */
bool parser_dispatch(struct parser *parser, const struct statement *table, size_t count);
/* Compiles the route of the last class, from the line after the present one to its "end". */
bool parser_compile_route(struct parser *parser);
