/* A program's text, places in it, and errors that show their place as a compiler does. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct script {
    char *name;
    char *text; /* UTF-8, with "\n" between its lines */
};

/* The script outlives every place in it. */
struct place {
    const struct script *script;
    uint32_t at, length; /* in bytes */
};

/* Copies both. */
struct script *script_new(const char *name, const char *text);
struct script *script_read(const char *path, struct error *err);
void script_free(struct script *script);

/* From 1. */
size_t place_line(struct place place);
/* From the start of `first` to the end of `last`. */
struct place place_span(struct place first, struct place last);
/* What stands there, for the caller to free. */
char *place_text(struct place place);

/* All zeros has none. */
struct faults {
    struct buffer text; /* whole lines, for the user */
    size_t count;
    struct error first; /* the bare message, and where it is */
    size_t first_line, first_at;
    bool incomplete; /* the first is only that the text ends too soon */
};

/* Returns false, as FAIL() does. Those after the first few are only counted. */
bool faults_add(struct faults *faults, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* One that has no place in a program. */
bool faults_add_plain(struct faults *faults, const struct error *err);
/* Adds a line under the last one. */
void faults_add_call(struct faults *faults, struct place place, const char *callee, size_t times);
const char *faults_text(const struct faults *faults);
void faults_clear(struct faults *faults);
