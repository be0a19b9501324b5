/*
 * One row of a waveform: changes or transfers go in, and columns come out, in a time that depends
 * on the columns and not on the changes. Both programs reduce with this.
 */
#pragma once

#include "isa/instruction.h"
#include "isa/record.h"

struct wave_log;

/* It is absent until its first change. `width` is in bits. */
struct wave_log *wave_log_new(enum wave_form form, size_t width);
void wave_log_free(struct wave_log *log);

/*
 * From `tick` on the row has this state, and if that is known, this value. A tick that is earlier
 * than the last counts as that. A known value counts as a change even if it is the same as before;
 * any other state that repeats is passed over. End the data with WAVE_ABSENT.
 */
void wave_log_add(struct wave_log *log, uint64_t tick, enum wave_state state, uint64_t value);
/*
 * Several changes of a row that is known before and throughout, from `tick` to the end of its
 * grain at most. Of `many`, the state and what is seen need not be set. Not for reals.
 */
void wave_log_add_many(struct wave_log *log, uint64_t tick, struct wave_cell many);
/* Of a bus, which is WAVE_KNOWN and WAVE_IDLE between them: in the order in which they ended. */
void wave_log_add_transfer(struct wave_log *log, const struct record *transfer);
/*
 * The same where the bus was busy from `busy_from` on, with transfers that end later. If the data
 * end with it, the bus is not idle afterwards.
 */
void wave_log_add_overlapping(struct wave_log *log, const struct record *transfer,
                              uint64_t busy_from, bool data_end);
/* Only lists it, for a caller that adds the bus's states itself. */
void wave_log_list_transfer(struct wave_log *log, const struct record *transfer);

/* Memory. A log loses nothing until it is told to. */

size_t wave_log_bytes(const struct wave_log *log);
/* A power of two: changes within such a stretch may have been merged. */
uint64_t wave_log_grain(const struct wave_log *log);
/* It is to take this grain after that many changes, if such a grain has had 16 on average. */
void wave_log_plan_grain(struct wave_log *log, uint64_t changes, uint64_t grain);
/* Now and then: acts on that, and keeps a log that has lost detail small. */
void wave_log_tend(struct wave_log *log);
/* Gives up detail, and about half of its memory or more. */
void wave_log_shrink(struct wave_log *log);

/* Answers, as records. */

/* The places of the operands of CELLS, and of the last two of FIRST and LAST. */
enum { WAVE_START = 1, WAVE_END, WAVE_ROW, WAVE_COLUMNS, WAVE_LISTED };
enum { WAVE_ROWS = WAVE_COLUMNS, WAVE_QUARRY };

/* The rows that an instruction asks about. */
struct wave_rows {
    struct wave_log *const *logs;
    size_t count;
    uint64_t end; /* all from this tick on is absent */
    bool lost;    /* as the `cells` record has it */
};

/* Transfers that a bus has not finished, each as far as the `end` of the rows. */
struct wave_under_way {
    const struct record *transfers;
    size_t count;
    uint64_t busy_from;
};

/* Whether the operands of CELLS, FIRST, LAST or DIGEST make sense for that many rows. */
bool wave_check_question(const struct instruction *in, size_t rows, struct error *err);
/* These answer one that has been checked. The first sends the row's transfers before its cells. */
void wave_answer_cells(struct wave_rows rows, const struct instruction *in,
                       struct wave_under_way under_way, struct buffer *out);
struct record wave_answer_search(struct wave_rows rows, const struct instruction *in);
struct record wave_answer_digest(struct wave_rows rows, const struct instruction *in);
/* Of two answers to one search in different rows. Either may have found nothing. */
bool wave_found_is_better(const struct record *found, const struct record *best, bool backward);
