/*
 * The benchmark. A row is a contest between pdu and a peer, run in turns on inputs that are made
 * in the present folder. Whoever makes an input also works out, naively, what pdu must find in it.
 *
 * To add a row, write a function that prepares its contest, and list it in rows.c.
 */
#pragma once

#include "base/units.h"
#include "base/words.h"

/* The pulses that a signal must have in all. The bounds differ only where chance is at work. */
struct answer {
    char *signal;
    uint64_t least, most;
};

struct trial {
    word_list command;            /* none: there is no peer */
    ARRAY(struct answer) answers; /* if any, the command prints activity records as CSV */
    double seconds, megabytes;    /* of all turns: the best time, and the highest peak */
    uint64_t pulses;              /* of the answers' signals together */
};

struct contest {
    struct trial ours, peer; /* a peer with seconds but no command is a limit */
    struct trial check;      /* if it has a command, it runs once, after the turns */
    bool once;               /* one turn will do, as the figure is not a time */
    const char *file;        /* that we make */
    double file_megabytes_max;
    struct label cells[3]; /* for FIGURE_GIVEN: the figure, ours and the peer's */
};

enum figure {
    FIGURE_SPEED,  /* the peer's time over ours */
    FIGURE_MEMORY, /* our peak memory over the peer's */
    FIGURE_SIZE,   /* the size of our file, and the most that it may be */
    FIGURE_PULSES, /* millions of pulses a second, without a peer */
    FIGURE_GIVEN,  /* `prepare` has measured it, and written the cells */
};

struct row {
    const char *name;
    const char *needs; /* a program without which the row is skipped; else NULL */
    bool (*prepare)(struct contest *contest, unsigned size, struct error *err);
    unsigned size; /* for `prepare` */
    enum figure figure;
};

extern const struct row rows[];
extern const size_t row_count;

/* trial.c */

/* Adds words to the command, split as a shell would. */
void trial_add(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);
void trial_expect(struct trial *trial, const char *signal, uint64_t least, uint64_t most);
/* One turn. It fails unless the command succeeds and gives every answer. */
bool trial_run(struct trial *trial, struct error *err);
void trial_free(struct trial *trial);
bool is_installed(const char *program);

/* inputs.c. Each makes its file, and has the trial measure that file and expect the truth. */

/* Random samples. It measures every probe, and `functions` logic functions of four probes each. */
bool input_raw(struct trial *trial, unsigned megabytes, unsigned probes, unsigned functions,
               struct error *err);
/* Eight probes, from busy to nearly idle. */
bool input_sigrok(struct trial *trial, const char *path, unsigned megasamples, struct error *err);
/* A clock, wires and buses; the buses are read but not measured. */
bool input_vcd(struct trial *trial, const char *path, unsigned cycles, struct error *err);
/* One wire that changes every `step` ticks. The size of the file does not depend on the step. */
bool input_square_wave(struct trial *trial, const char *path, uint64_t step, struct error *err);

/* fst.c */

bool fst_toggles(struct contest *contest, unsigned cycles, struct error *err);
bool fst_speed(struct contest *contest, unsigned cycles, struct error *err);

/* projects.c. The first two take the samples between the edges of the busiest probe. */

bool projects_sal(struct contest *contest, unsigned period, struct error *err);
bool projects_sal_clock(struct contest *contest, unsigned beat, struct error *err);
bool projects_dsl(struct contest *contest, unsigned period, struct error *err);
bool projects_zstd(struct contest *contest, unsigned cycles, struct error *err);

/* tables.c. Each prepares the contest of one row, for a table of that form. */

enum { TABLE_CHANGES, TABLE_SAMPLES, TABLE_VOLTS, TABLE_CALENDAR };

bool table_speed(struct contest *contest, unsigned form, struct error *err);
bool table_memory(struct contest *contest, unsigned form, struct error *err);

/* buses.c. Each prepares the contest of one row, for that many million samples. */

bool bus_speed(struct contest *contest, unsigned blocks, struct error *err);
bool bus_memory(struct contest *contest, unsigned blocks, struct error *err);

/* Makes the file, and has the trial count its transfers. */
bool input_spi_count(struct trial *trial, unsigned blocks, struct error *err);

/* waves.c. These give their figures themselves, each beside a measurement of the same file. */

enum { WAVES_RAW, WAVES_SIGROK, WAVES_SPI, WAVES_VCD };

bool waves_slowest(struct contest *contest, unsigned which, struct error *err);
bool waves_jump(struct contest *contest, unsigned which, struct error *err);
bool waves_opening(struct contest *contest, unsigned which, struct error *err);
bool waves_first(struct contest *contest, unsigned which, struct error *err);

/* diskettes.c. Each prepares the contest of one row. */

enum { EVIDENCE_NOISE, EVIDENCE_SIGROK, EVIDENCE_VCD };

bool diskette_speed(struct contest *contest, unsigned seconds, struct error *err);
bool diskette_evidence(struct contest *contest, unsigned input, struct error *err);
bool diskette_size(struct contest *contest, unsigned unused, struct error *err);
bool diskette_seeking(struct contest *contest, unsigned unused, struct error *err);
bool diskette_recording_memory(struct contest *contest, unsigned days, struct error *err);
bool diskette_searching_memory(struct contest *contest, unsigned days, struct error *err);

/* language.c. Each prepares the contest of one row; the last times a rule itself. */

enum { LANGUAGE_ON, LANGUAGE_GUARDS, LANGUAGE_WAITS };
enum { GROWTH_LIST, GROWTH_STRING, GROWTH_QUEUE, GROWTH_MAP, GROWTH_SIGNALS };

bool language_speed(struct contest *contest, unsigned what, struct error *err);
bool language_growth(struct contest *contest, unsigned what, struct error *err);
bool language_signal_memory(struct contest *contest, unsigned count, struct error *err);
bool language_memory(struct contest *contest, unsigned hours, struct error *err);
bool language_latency(struct contest *contest, unsigned limit_ms, struct error *err);

/* console.c. These time the console themselves, so their contests have no commands. */

bool console_keys(struct contest *contest, unsigned limit_ms, struct error *err);
bool console_idle(struct contest *contest, unsigned limit_percent, struct error *err);
/* No row of its own: times the console on a file, until it has measured and indexed that. */
bool console_open(const char *arguments, struct trial *trial, struct error *err);

/* fleet.c. The same holds for this. */

bool fleet_viewer(struct contest *contest, unsigned nodes, struct error *err);

/* probes.c. These give their figures themselves, each beside its limit. */

bool probes_off(struct contest *contest, unsigned unused, struct error *err);
bool probes_gauge_off(struct contest *contest, unsigned unused, struct error *err);
bool probes_counter(struct contest *contest, unsigned unused, struct error *err);
bool probes_stamped(struct contest *contest, unsigned event, struct error *err);
bool probes_share(struct contest *contest, unsigned unused, struct error *err);
bool probes_model(struct contest *contest, unsigned servers, struct error *err);

/* analyzer.c. It times pdu and its DCU itself. */

bool analyzer_load(struct contest *contest, unsigned seconds, struct error *err);

/* numbers.c */

bool numbers_mean(struct contest *contest, unsigned megabytes, struct error *err);

/* durations.c */

bool durations_keys(struct contest *contest, unsigned samples, struct error *err);
bool durations_ids(struct contest *contest, unsigned cycles, struct error *err);
