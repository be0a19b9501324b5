/* Where results go: as frames in text, or as CSV or JSON records. */
#pragma once

#include "pdu/output/row.h"
#include "signals-lib/results/entry.h"
#include "signals-lib/results/result.h"

struct output;

/* An alert, or with a title, a kept frame. */
struct remark {
    uint64_t tick;
    const char *title, *text;
};

struct output_class {
    const char *format;
    void (*begin)(struct output *output, struct plan *const *plans, size_t count);
    /* `plan` is NULL for a gap. */
    void (*take)(struct output *output, const struct plan *plan, const struct record *record);
    void (*remark)(struct output *output, const struct remark *remark);
    void (*pass)(struct output *output, uint64_t tick); /* may be NULL */
    void (*end)(struct output *output);
    bool (*flush)(struct output *output, struct error *err); /* in place of writing the text */
    void (*list)(struct output *output, const struct probes *probes);
    void (*free)(struct output *output); /* `end`, `flush` and this may be NULL */
};

extern const struct output_class text_output, csv_output, json_output;

struct output {
    const struct output_class *class;
    int fd;             /* -1 leaves all the text in the buffer */
    struct buffer text; /* not written yet */
    int failure;        /* the errno of a write */
    const struct notes *notes;
    const char *source;
    const struct source_info *info;
    uint64_t start;   /* the tick at which measuring begins, if the output is told before that */
    const char *type; /* of the records in a table, or NULL for that of the first display */
    bool dated;       /* records and alerts get their calendar time */
    bool replaces;    /* beginning destroys a file, so it should wait for something to put there */
    const struct result_type *only; /* no results of another type are written; may be NULL */
    const char *sought; /* a list has only the probes with this pattern in their names; or NULL */
    void *state;        /* the class's own */
};

/* `format` is text, csv or json. */
struct output *output_new(const char *format, int fd, const struct notes *notes);
void output_free(struct output *output);

/* What these are given is borrowed until the output is freed. A display's number is its unit + 1.
 */
void output_begin(struct output *output, const char *source, const struct source_info *info,
                  struct plan *const *plans, size_t count);
void output_list(struct output *output, const char *source, const struct source_info *info,
                 const struct probes *probes);
void output_take(struct output *output, const struct plan *plan, const struct record *record);
void output_remark(struct output *output, const struct remark *remark);
/* Whichever of those two it is for. */
void output_entry(struct output *output, const struct entry *entry);
/* All results up to the tick have been given, so what waits for more can be written. */
void output_pass(struct output *output, uint64_t tick);
void output_end(struct output *output);

/* Writes what is waiting. It also reports a failure of an earlier write. */
bool output_flush(struct output *output, struct error *err);
/* The columns of a printed picture. `*height` gets the rows of the terminal, if it is one. */
int output_text_width(const struct output *output, int *height);
/* For CSV and JSON: a row in the output's text, and CSV's header. */
struct row output_row(struct output *output);
struct row output_header(struct output *output);
/* For the classes: a tick's calendar time if the output is dated, else 0; that or else its time. */
uint64_t output_utc_ns(const struct output *output, const struct timebase *base, uint64_t tick);
struct label output_moment(const struct output *output, uint64_t tick);
/* For the classes: whether a list has that entry. */
bool output_lists(const struct output *output, const struct probes *probes, size_t entry);
/* For the classes: writes if much is waiting. */
void output_relieve(struct output *output);
/* For a format that has no place for these. */
void output_note_remark(struct output *output, const struct remark *remark);
