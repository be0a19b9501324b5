/*
 * The signal library: a text of definitions and displays, some of them under [source PATTERN]
 * headings. A library never changes; an edit makes a new one. Every line keeps its text, so
 * comments and order survive. Where a function reads a library, NULL is an empty one.
 */
#pragma once

#include "signals-lib/display.h"
#include "signals-lib/expression.h"

struct definition {
    char *name;
    char *expression;
    struct term *term;
    bool word, sensor, bus;
    size_t line;
};

/* The word that its line starts with: signal, word, sensor or bus. */
const char *definition_keyword(const struct definition *definition);
/* Whether a name or range can mean it, or one of its fields. */
bool definition_is_meant(const struct definition *definition, const struct term *name);

enum line_kind { LINE_BLANK, LINE_HEADING, LINE_DEFINITION, LINE_DISPLAY };

struct library_line {
    enum line_kind kind;
    char *text;
    size_t comment_at;
    char *section; /* the pattern of the heading over it, or NULL */
    bool applies;  /* to the library's source */
    struct definition definition;
    struct display display;
};

/* The names of a source that headings are matched against: as typed, and in full. May be NULL. */
struct library_source {
    const char *typed, *full;
};

struct library;

/* Refuses bad syntax, duplicates and cycles, with `path` and the line. It copies all it is given.
 */
struct library *library_parse(const char *path, const char *text, struct library_source source,
                              struct error *err);
void library_free(struct library *library);

/* Whether a definition can have this name. */
bool library_check_name(const char *name, struct error *err);
/* Whether a `bus` line can have this expression. */
bool library_check_bus(const struct term *term, struct error *err);

/* What these return is borrowed from the library. */
const char *library_path(const struct library *library);
struct library_source library_source(const struct library *library);
/* The pattern of the source's own heading; NULL without a source. */
const char *library_own_section(const struct library *library);
size_t library_line_count(const struct library *library);
const struct library_line *library_line(const struct library *library, size_t index);

/* These see only the lines that apply to the source, and give NULL for none. */
const struct definition *library_find(const struct library *library, const char *name);
const char *library_nearest(const struct library *library, const char *name);
/* Whether the line is a display in force: the source's own hide the general ones of their kind. */
bool library_shows(const struct library *library, size_t index);

/* Whether the line at `user` mentions, and can see, the definition at `index`. */
bool library_uses(const struct library *library, size_t user, size_t index);
