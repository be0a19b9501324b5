/*
 * Looks at an origin's waveform, beside whatever it is measuring. Give it rows, ask a question, and
 * poll until it is answered. Nothing but viewer_await() and viewer_close() waits. A new question
 * takes the place of the last, and what has been read for that is not read again.
 *
 * Ticks are the origin's: under --clock, its cycles.
 */
#pragma once

#include "pdu/measure/origin.h"
#include "signals-lib/wave_table.h"

struct viewer;

/*
 * It borrows the origin, which may have several. Unless it `leads`, it sees a source that is no
 * file only up to the origin's cursor. One that leads is for an origin that measures nothing: it
 * reads, or waits for, as much as it is asked about.
 */
struct viewer *viewer_open(struct origin *origin, bool leads, struct error *err);
void viewer_close(struct viewer *viewer);
/*
 * The DCU's memory for logging the rows, from their next reading on; windows and searches take up
 * to three quarters more. It starts as 128 MiB, or 16 for a live source. Answers do not depend on
 * it, but how soon they come does, and how far a source that cannot be read again is remembered.
 */
void viewer_set_memory(struct viewer *viewer, uint64_t bytes);

/*
 * The display's signals, words, buses and patterns, or without any, all probes; and its --names or
 * --elf. Nothing else of it is used. Give all rows at once, also those that are scrolled out of
 * sight: unless all are among the last that were read, or in the index, they mean another reading
 * of the source. On failure the rows stay as they were.
 */
bool viewer_set_rows(struct viewer *viewer, const struct display *rows, struct error *err);
/*
 * Begins the index: logs of these rows, which stay beside those of any others, in as much memory.
 * It is for a file with wires, and only once. Polling reads it whenever there is no question. Rows
 * that are wrong, or come after the limits, are left out.
 */
void viewer_index(struct viewer *viewer, const word_list *signals);
/* The share of the file that the index has; -1 unless it is being read. */
double viewer_index_progress(const struct viewer *viewer);

struct wave_question {
    /* It is cut to the extent where it ends at TICK_NEVER, so { 0, TICK_NEVER } is the whole. */
    struct wave_view view;
    size_t first_row, row_count; /* a count of 0 is all from the first on */
    size_t transfers;            /* the most to list for a bus, up to WAVE_LISTED_MAX */
};

void viewer_ask(struct viewer *viewer, struct wave_question picture);

/* The first in the range, or the last. */
struct wave_search {
    struct time_range range;
    bool backward;
    enum wave_quarry quarry;
    size_t first_row, row_count; /* in any of these; a count of 0 is all from the first on */
    const char *rise; /* if not NULL, in place of those three: an event of this expression */
};

/* Fails for an expression that is wrong, which leaves the last question standing. */
bool viewer_search(struct viewer *viewer, struct wave_search search, struct error *err);
void viewer_cancel(struct viewer *viewer);

/* Whether polling would get it on. Without a question it logs the rest of a file, unless it leads.
 */
bool viewer_is_busy(const struct viewer *viewer);
/*
 * MOVE_DONE once, when the answer is there; MOVE_STARVED before that, and without a question;
 * MOVE_FAULT, which ends the question.
 */
enum move viewer_poll(struct viewer *viewer, struct error *err);
/* As origin_watch(), while it is busy. The descriptors are the origin's. */
uint64_t viewer_watch(const struct viewer *viewer, struct pollfd watch[2]);
/* Polls until it is answered, or the origin's listener gives up. */
bool viewer_await(struct viewer *viewer, struct error *err);
/* The share of the reading that the question waits for; -1 if that is not known. */
double viewer_progress(const struct viewer *viewer);

/* The rows, with the last answer to viewer_ask(). It stands until the next one, or new rows. */
const struct wave_table *viewer_table(const struct viewer *viewer);
/* The answer to viewer_search(): a tick, or TICK_NEVER for none. `row` may be NULL. */
uint64_t viewer_found(const struct viewer *viewer, size_t *row);
/*
 * The time that can be entered, as far as is known. Until a file's length is, or a question about
 * the whole has been answered, it may yet grow: `*final` says. `final` may be NULL.
 */
struct time_range viewer_extent(const struct viewer *viewer, bool *final);
