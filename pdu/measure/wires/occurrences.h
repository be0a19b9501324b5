/*
 * Writes a numbered file for each occurrence of a trigger, from one waveform. The oldest window
 * that is not complete is written as the waveform comes. Later ones may overlap it, so what they
 * need is kept in a `struct recent` until it is their turn.
 */
#pragma once

#include "pdu/os/file_series.h"
#include "pdu/output/waveform/writer.h"

/* All is borrowed. */
struct occurrence_settings {
    struct file_series *files;
    struct waveform waveform; /* but for its start and its trigger */
    const struct source_info *info;
    struct time_range range; /* that the windows stay within */
    uint64_t before, after;
    uint64_t backlog; /* in bytes */
    const struct notes *notes;
};

struct occurrences;

struct occurrences *occurrences_new(const struct occurrence_settings *settings);
void occurrences_free(struct occurrences *occurrences);

/* Triggers come in order, each before the waveform has gone past it. */
void occurrences_add(struct occurrences *occurrences, uint64_t trigger);
/* States and gaps, in order. Time that is in no window may be left out. */
bool occurrences_take(struct occurrences *occurrences, const struct record *record,
                      struct error *err);
/* The oldest that waits for a record at or past its end; from TICK_NEVER if there is none. */
struct time_range occurrences_window(const struct occurrences *occurrences);
/* The waveform ends there. */
bool occurrences_finish(struct occurrences *occurrences, uint64_t end, struct error *err);
