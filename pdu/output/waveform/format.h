/* What a format of waveform files provides to the writer. */
#pragma once

#include "pdu/os/output_file.h"
#include "pdu/output/waveform/writer.h"

struct writer {
    const struct waveform_format *format;
    struct output_file file;
    struct waveform waveform;
    const struct notes *notes;
    const struct cycle_times *cycles; /* by which those that it is given become ticks; or NULL */
    uint64_t first;                   /* the start, as it is given */
    void *own;                        /* the format's */
};

/* Times count in ticks from the waveform's start, and never fall. */
struct waveform_format {
    const char *suffix;
    bool (*begin)(struct writer *writer, struct error *err);
    /* The lines have these levels from `time` on. NULL begins a gap. */
    bool (*change)(struct writer *writer, uint64_t time, const struct record *state,
                   struct error *err);
    bool (*finish)(struct writer *writer, uint64_t length, struct error *err);
    void (*free)(void *own);
    const struct dump_writer_class *dump; /* of one that has times, and not samples; else NULL */
};

extern const struct waveform_format vcd_output, fst_output, sigrok_output;

/* A word's name without its range, and the numbers of its first and last bit. */
struct word_name {
    size_t length;
    long left, right;
};

/* "A[15:8]" keeps its numbers; any other word's bits are numbered from 0. A signal's name stays
 * whole. */
struct word_name word_name_of(const struct column *column);
