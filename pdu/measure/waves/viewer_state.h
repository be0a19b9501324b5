/*
 * What viewer.c, which exchanges requests and replies, shares with questions.c and answers.c.
 *
 * A question goes first to the pass over the whole source. Where a log there has had to give up
 * the detail that is needed, it goes on to a window: a second pass, over only some of the time.
 *
 * The rows that are shown are some of a subject's. A question numbers them as the subject does.
 *
 * A window on a bus need not decode all that lies before. It restarts the decoder shortly before,
 * and its answer stands only if the digest of its transfers is the one that the whole has.
 */
#pragma once

#include "isa/wave_digests.h"
#include "pdu/measure/waves/viewer.h"
#include "pdu/measure/waves/wave_pass.h"

/* Rows, and their passes. */
struct subject {
    struct row_set set;
    struct wave_pass whole, window;
};

/* Where a question is put, in this order, until one can answer it. */
enum stage {
    STAGE_EXTENT, /* the whole is read to its end */
    STAGE_WHOLE,
    STAGE_LAST_WINDOW,
    STAGE_DIGESTS, /* are fetched from the whole, for the next */
    STAGE_RESTARTED_WINDOW,
    STAGE_WIDE_WINDOW, /* for a source that is slow to get to: it will serve later questions too */
    STAGE_TIGHT_WINDOW,
};

/* What has come of a row. */
struct row_answer {
    struct wave_cell *cells;
    struct buffer transfers; /* as records */
    bool crowded, afresh;
    struct wave_digest digest; /* of the whole */
};

struct question {
    enum { QUESTION_NONE, QUESTION_CELLS, QUESTION_SEARCH } kind;
    struct subject *subject;
    enum stage stage;
    bool sent;              /* its request for this stage has been */
    bool retried;           /* after a fault */
    bool refuted;           /* a restarted window has another digest */
    struct row_choice rows; /* that are still to be answered */
    uint64_t horizon;       /* nothing is read beyond it */
    uint64_t goal;          /* of the pass that it waits for */
    uint64_t reach;         /* as a `cells` record has it */

    struct wave_question picture;
    struct row_answer answers[WAVE_ROWS_MAX];

    struct wave_search search; /* its range is what is left */
    struct time_range stretch; /* that a window is to search */
    struct record found;
};

struct viewer {
    struct origin *origin;
    bool leads;
    uint64_t bytes;
    struct subject rows, index, events;
    bool indexed;                 /* the index has rows, and no fault */
    struct subject *shown;        /* one of the first two */
    struct wave_table table;      /* of the rows that are shown */
    size_t places[WAVE_ROWS_MAX]; /* of those, in the subject */
    struct display naming;        /* that they came with */
    struct question question;
    struct wave_pass *out; /* that has a request out; else NULL */
    bool outdated;         /* that was for an earlier question */
    uint64_t end;          /* of the source, once a pass has come there; else TICK_NEVER */
    uint64_t sound_to;     /* a fault stops every pass there; else TICK_NEVER */
    uint64_t found;
    size_t found_row;
};

static inline size_t question_row_count(const struct question *question)
{
    return question->subject->set.table.rows.count;
}

/* The subject's number for a row as the question's asker knows it. */
static inline size_t question_place(const struct viewer *viewer, size_t row)
{
    return viewer->question.subject == &viewer->events ? row : viewer->places[row];
}

/* Begins the request that starts the subject's pass over the whole. */
bool start_whole_pass(const struct viewer *viewer, struct subject *subject, uint64_t horizon,
                      struct error *err);
void question_clear(struct question *question);
/* The pass that has the next request in its buffer, which may be empty. NULL on failure. */
struct wave_pass *question_prepare(struct viewer *viewer, struct error *err);
/* To the next stage, since this one has left rows unanswered. Starved, or else a fault. */
enum move question_move_on(struct viewer *viewer, struct error *err);
/* A `cells`, `transfer`, `found` or `digest` record of that pass. */
bool question_take(struct viewer *viewer, const struct wave_pass *pass, const struct record *record,
                   struct error *err);
/* After the last record of its request. Done once the viewer has the answer, else starved. */
enum move question_conclude(struct viewer *viewer, struct error *err);
