/*
 * The rows of waveform that the DCU retains for a recording. First come those that a moment can be
 * about: the signals of spectra, each bus with its lines, and any others that are asked for. Up to
 * sixteen in all, there follow those of the other displays, and of a small source, all its probes.
 */
#pragma once

#include "pdu/measure/origin.h"
#include "signals-lib/results/kept_moment.h"

/* It owns the changes and transfers. The columns hold until the rows are started anew. */
typedef ARRAY(struct wave_excerpt) excerpt_list;

/* Zero it, and set the origin. */
struct retained_rows {
    struct origin *origin;
    struct measurement *unit; /* its plan has a column for each row; NULL while there are none */
    word_list wishes;         /* for which it was started */
    uint64_t rounds;          /* of the retainer, so far */
    excerpt_list *fetched;    /* gets what comes; or NULL */
    struct buffer transfers;  /* that have come ahead of their row's excerpts */
    bool failed;              /* the origin has, so nothing more is asked of it */
};

/* Adds the rows that a column's results are about, with the words that they show and any clock. */
void retained_rows_of(const struct plan *plan, const struct column *column, word_list *out);

/* Whether the origin's measurements, and these others, need none but the present rows. */
bool retained_rows_suffice(const struct retained_rows *rows, const word_list *others);
/* In place of any before. If only the DCU refuses them, a note says so and there are none. */
bool retained_rows_start(struct retained_rows *rows, const word_list *others, struct error *err);
void retained_rows_release(struct retained_rows *rows);

/* Takes the batch that is under way, and sends the instructions that wait. */
bool retained_rows_settle(struct retained_rows *rows, struct error *err);
/*
 * After that: adds what is still there around both ends of that time. The rows of `signals` come
 * first, and `*own_rows` gets how many those are.
 */
bool retained_rows_fetch(struct retained_rows *rows, const word_list *signals,
                         struct time_range time, excerpt_list *out, size_t *own_rows,
                         struct error *err);
void excerpt_list_free(excerpt_list *list);
