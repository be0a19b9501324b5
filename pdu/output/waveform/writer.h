/*
 * Writes waveforms to a file, from the state and gap records of a TRACE unit. The file's name
 * picks the format. Memory does not grow, and the file appears only when it is whole.
 */
#pragma once

#include "signals-lib/plan.h"

/* What is written. The columns are borrowed until the writer is freed. */
struct waveform {
    const struct column *columns;
    size_t column_count;       /* at least 1 */
    const struct scope *scope; /* that they were compiled in; needed only to begin */
    struct timebase timebase;
    const struct cycle_times *cycles; /* under --clock; borrowed until the end. Else NULL. */
    bool sampled;
    uint64_t start;
    uint64_t trigger; /* its tick, or TICK_NEVER */
};

static inline size_t waveform_lines(const struct waveform *waveform)
{
    const struct column *last = &waveform->columns[waveform->column_count - 1];

    return last->first + last->width;
}

/* Whether its values only stand for texts. */
static inline bool waveform_is_text(const struct waveform *waveform, const struct column *column)
{
    return probes_find_text(waveform->scope->probes, column->names) != NULL;
}

struct writer;

/* Fails at once if the file cannot be made, or exists and `force` is false. */
struct writer *writer_new(const char *path, bool force, const struct notes *notes,
                          struct error *err);
/* Unless it was finished, no file is left. */
void writer_free(struct writer *writer);

/* Whether its format has times. Cycles are then put back at theirs, and else are samples. */
bool writer_keeps_time(const struct writer *writer);
bool writer_begin(struct writer *writer, const struct waveform *waveform, struct error *err);
/* States and gaps, in order of time. What lies before the start is taken to stand there. */
bool writer_take(struct writer *writer, const struct record *record, struct error *err);
/* The bytes in its file so far. Some formats hold much back until the end. */
uint64_t writer_size(const struct writer *writer);
bool writer_finish(struct writer *writer, uint64_t end, struct error *err);
