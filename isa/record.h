/*
 * Records: everything that the DCU says. A reply is a run of them in order of time, and ends with
 * a status. Each is a type byte, a 4-byte length, and fields as little-endian base-128 numbers;
 * a reader skips types and trailing fields that it does not know. All times are ticks.
 */
#pragma once

#include "base/buffer.h"
#include "base/cycle_times.h"
#include "isa/count.h"
#include "isa/opcodes.h"
#include "isa/spectrum_details.h"
#include "isa/transfer.h"
#include "isa/wave.h"
#include "isa/word_tally.h"

enum record_type {
    RECORD_STATUS = 1,
    RECORD_FAULT, /* an instruction was refused, or the source failed */
    RECORD_NOTE,
    RECORD_SOURCE,
    RECORD_PROBE,
    RECORD_COUNTS,
    RECORD_SPECTRUM,
    RECORD_BINNED,  /* a timer has chosen its bins */
    RECORD_EVICTED, /* part of a word map, pushed out of the counter array */
    RECORD_WORDS,   /* the rest of it, at the end of the interval */
    RECORD_STATE,
    RECORD_GAP,
    RECORD_MARK,
    RECORD_ECHO,
    RECORD_ANSWER,  /* of an actuator */
    RECORD_OVERLAP, /* a timer's requests have overlapped, and have now all been answered */
    RECORD_CYCLE,   /* one of an external clock, with the source's tick as its `number` */
    RECORD_TRANSFER,
    RECORD_TRAFFIC, /* what a bus came to in an interval */
    RECORD_NAME,    /* of one value of a vector, as the source calls it */
    RECORD_KEY,     /* of a spectrum that follows: all or part of what one key has */
    RECORD_LISTED,  /* of the same: a list of single durations */
    RECORD_SPAN, /* when the next result of a unit with its own clock was; `number` has its cycles
                  */
    RECORD_EXCERPT, /* some time of a word that was retained */
    RECORD_CELLS,   /* one row of a waveform, in columns */
    RECORD_FOUND,   /* its time is the tick that a search has found, or empty */
    RECORD_DIGEST,
    RECORD_TYPES
};

struct status {
    bool unfinished;   /* the batch ended first: an empty request goes on, any other drops it */
    bool halted;       /* the stored program has */
    bool ended;        /* the source has */
    bool cut;          /* the cursor has come to where the source is cut short */
    uint32_t address;  /* where the stored program stands */
    uint64_t cursor;   /* everything before it has been measured */
    uint64_t watched;  /* the watches have reported everything before it */
    uint32_t progress; /* millionths of a file */
    uint32_t entries;  /* in the catalogue */
    uint64_t passed;   /* of a pipe: how much has been read, in percent of its backlog */
};

enum source_kind {
    SOURCE_FILE,      /* opened anew for each channel */
    SOURCE_SIMULATED, /* the same, but endless */
    SOURCE_PIPE,      /* shared; waits for its slowest channel */
    SOURCE_LIVE,      /* shared; waits for nobody */
    SOURCE_KINDS
};

/* If not, it can be read again, and at any speed. */
static inline bool source_is_shared(enum source_kind kind)
{
    return kind == SOURCE_PIPE || kind == SOURCE_LIVE;
}

/* Between the names of live sources, it makes the name of one that has the probes of all. */
#define SOURCE_JOINER " + "

struct source_info {
    enum source_kind kind;
    const char *format; /* for people: "VCD" */
    struct timebase timebase;
    bool sampled;         /* not a list of changes, which may have an edge at its very end */
    uint64_t length;      /* TICK_NEVER where only reading it all will tell */
    uint64_t utc_ns;      /* when tick 0 was, since 1970; 0 where that is not known */
    const char *displays; /* what it suggests measuring, as lines of a library; may be "" */
    const char *files;    /* that it reads, by source_files_identify_all(); only on the link */
    bool growing;         /* probes come and go while it runs */
    struct cycle_times *cycle_times; /* under --clock, or NULL; never on the link */
};

enum probe_kind {
    PROBE_WIRE,
    PROBE_NUMBER, /* a value in a capture that cannot be measured */
    PROBE_EVENT,
    PROBE_OUTPUT,
    PROBE_SENSOR,    /* a quantity, known by its readings */
    PROBE_WORD,      /* a vector whose single bits say nothing, so that patterns pass over it */
    PROBE_DURATIONS, /* readings in ticks, for a spectrum */
    PROBE_ACTUATOR,
    PROBE_FAREWELL, /* no probe: the earlier ones whose names start with its name have gone */
    PROBE_REAL, /* a number with a value at every tick: its bits, from `id` on; NAN is unknown */
    PROBE_KINDS
};

/* Sets of kinds. */
#define PROBE_WIRES (1U << PROBE_WIRE | 1U << PROBE_EVENT | 1U << PROBE_OUTPUT)
#define PROBE_QUANTITIES (PROBE_WIRES | 1U << PROBE_SENSOR)

/* A probe NAME may have a companion with the details: an event's id, a gauge's value, each time. */
#define PROBE_ID_SUFFIX ".id"
#define PROBE_NOW_SUFFIX ".now"
#define PROBE_EACH_SUFFIX ".each"

/* One entry of the catalogue: a probe, or a vector of them with consecutive ids. */
struct probe {
    const char *name;
    const char *other_name; /* that also finds it, as a GPIO line's number does; or NULL */
    uint32_t id;            /* of the least significant bit; aliases share one */
    uint32_t unknown;       /* id of the twin that is high while this is neither 0 nor 1; 0: none */
    uint64_t job_classes;   /* of a simulation's event: a bit for each that pulses it; not sent */
    int32_t left, right;    /* the numbers of the most and the least significant bit */
    enum probe_kind kind;
    bool vector;
    bool is_signed;     /* a vector that is a number in two's complement */
    bool is_text;       /* a vector whose values stand for texts, and get names as they come */
    bool leveled;       /* it is a program's, and has an information level */
    bool single;        /* a real of 32 bits, and not 64 */
    uint8_t units;      /* of a sensor or real: an enum sensor_units */
    bool ranged;        /* it is an analog channel without a threshold, */
    double least, most; /* and these values have been seen of it */
};

/* The width of a vector that `is_text`. From the second number on, its values are only hashes. */
#define TEXT_STATE_BITS 32
#define TEXT_STATE_HASHES UINT32_C(0x80000000)

static inline uint32_t probe_real_bits(const struct probe *probe)
{
    return probe->single ? 32 : 64;
}

static inline uint32_t probe_width(const struct probe *probe)
{
    return (uint32_t)MAX(probe->left, probe->right) - (uint32_t)MIN(probe->left, probe->right) + 1;
}

/* A line that the PDU has gathered from a node, which may have been away for some of the time. */
struct presence {
    uint64_t covered; /* in place of the record's; 0 while the line is stale */
    bool held;        /* nothing new has come, and the count is an earlier interval's */
};

/* From `tick` on, a row of a waveform is so. */
struct wave_change {
    uint64_t tick;
    uint64_t value; /* 0 unless it is known */
    enum wave_state state;
};

/* Pointers are borrowed: from the sender, or from the reader until its next record. */
struct record {
    enum record_type type;
    uint16_t unit;          /* below ISA_UNITS */
    bool clocked;           /* by its display's own clock, so that the next three count cycles */
    uint64_t start, end;    /* of an interval or gap; both are the time of a state or mark */
    uint64_t covered;       /* the ticks of an interval that are outside gaps */
    struct time_range span; /* if it is `clocked`: in the source's ticks */
    union {
        struct status status;
        const char *text; /* of a fault or note; the reason for a gap */
        struct source_info source;
        struct probe probe;
        struct {
            struct count *lines;
            size_t count;
            const struct presence *presences; /* one a line, or NULL; never on the link */
        } counts;
        struct {
            struct spectrum spectrum;
            struct spectrum_details details; /* its arrays cross the link as the next two */
        };
        struct keyed_spectrum key;
        struct {
            enum duration_list_kind kind;
            size_t shown; /* words of each */
            duration_list durations;
        } listed;
        struct transfer transfer;
        struct traffic traffic;
        struct {
            struct ratio start, width;
        } bins;
        struct {
            struct word_tally *values;
            size_t count;
            uint64_t races;     /* strobes at whose very tick the word changed */
            uint64_t evictions; /* counts that had to leave the array in the interval */
            bool untimed;     /* the values lack times: there is a strobe, or none were recorded */
            bool transitions; /* each value has the one that it came `from` */
            struct word_tally unknown; /* of x, which is not among the values; may be empty */
        } words;
        struct {
            bool success;
            const char *reason; /* for a failure, */
            bool not_done;      /* and whether the work is known not to have been done */
        } answer;
        struct {
            const uint8_t *bytes; /* of a state: a bit a line, the first line lowest */
            size_t size;
            const uint8_t *unknown; /* as many, with the lines that are; NULL if none is */
        } data;
        struct {
            uint32_t id; /* of the vector's least significant bit */
            uint64_t value;
            const char *text;
        } name;
        struct {
            struct wave_change *changes; /* the first is at its start */
            size_t count;
            uint16_t line;
        } excerpt;
        struct {
            uint16_t row;
            bool vague;   /* the log is too coarse: there are no cells, or the time is a stretch */
            bool crowded; /* with more transfers than were asked for */
            bool lost;    /* the channel has fallen out of the backlog at some time */
            uint64_t reach; /* the longest that any has taken from its start until it was known */
            uint64_t sum, restart; /* as struct wave_digest has them */
            struct wave_cell *cells;
            size_t count;
        } wave;
        uint64_t number;
    };
};

/* When it was, in the source's ticks. */
static inline struct time_range record_span(const struct record *record)
{
    return record->clocked ? record->span : (struct time_range){ record->start, record->end };
}

/* The time for which a line was known to be high or low. */
static inline uint64_t record_covered(const struct record *counts, size_t line)
{
    uint64_t covered =
        counts->counts.presences ? counts->counts.presences[line].covered : counts->covered;

    return covered - MIN(covered, counts->counts.lines[line].unknown);
}

static inline bool record_line(const struct record *state, size_t line)
{
    return line / 8 < state->data.size && (state->data.bytes[line / 8] >> line % 8 & 1);
}

static inline bool record_line_is_unknown(const struct record *state, size_t line)
{
    return state->data.unknown && line / 8 < state->data.size &&
           (state->data.unknown[line / 8] >> line % 8 & 1);
}

/* Room for the lines of a state that is put together line by line. */
struct state_lines {
    uint8_t high[ISA_LINES / 8], unknown[ISA_LINES / 8];
};

/* Gives the state `count` low lines, which are kept in `room`. */
void record_clear_lines(struct record *state, struct state_lines *room, size_t count);
/* Once for a line, after that. */
void record_set_line(struct record *state, struct state_lines *room, size_t line, bool high,
                     bool unknown);

const char *record_type_name(enum record_type type);
/* Whether it is what a display shows. */
bool record_is_result(const struct record *record);
/* Says where the gap is, how long, and why. */
void record_note_gap(const struct record *gap, const struct source_info *info,
                     const struct notes *notes);

void record_encode(struct buffer *out, const struct record *record);

struct record_reader {
    struct scanner input;
    struct buffer arrays; /* release with buffer_free() */
};

/* False at the end, and for a malformed record, which sets `reader->input.overrun`. */
bool record_next(struct record_reader *reader, struct record *out);
