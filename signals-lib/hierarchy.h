/* A design's scopes, as its probes' names tell them: "top.cpu.pc[3]" is "pc[3]" in "top.cpu". */
#pragma once

#include "signals-lib/plan.h"

/* The end of the first part of `name`: its dot, or NULL if that part is the last. */
const char *hierarchy_next_dot(const char *name);
const char *hierarchy_last_part(const char *name);
/* Whether the pattern matches the whole name, or having no dot, its last part. */
bool hierarchy_matches(const char *pattern, const char *name);

struct hierarchy_visitor {
    /* The scope's own name is the `length` bytes at `part`. */
    void (*enter)(void *context, const char *part, size_t length);
    /* A scope's own columns come before the scopes in it, in their order. */
    void (*column)(void *context, size_t index, const char *last_part);
    void (*leave)(void *context);
    void *context;
};

/* Enters each scope once, in the order of their names, with numbers by their size. */
void hierarchy_walk(const struct column *columns, size_t count,
                    const struct hierarchy_visitor *visitor);
