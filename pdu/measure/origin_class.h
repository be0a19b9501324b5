/* The three origins. A function is as the one of its name in origin.h. */
#pragma once

#include "pdu/measure/origin.h"

struct kept_waves;

struct origin_class {
    const char *noun;
    const char *instead; /* what to do in place of something that needs wires */
    size_t size;         /* of its own struct, which starts with a struct origin */
    /* Of a source of this class; else 0. */
    unsigned (*abilities)(const char *source);
    /* Sets the info, scope, contents and cursor. It is closed even if this fails. */
    bool (*open)(struct origin *origin, const struct origin_settings *settings, struct error *err);
    void (*close)(struct origin *origin);
    /* Makes its scope's probes complete. */
    bool (*list)(struct origin *origin, struct error *err);
    /* Adds the displays that suit it, for a library that has none. */
    void (*suggest)(struct origin *origin, bool own_intervals, display_list *out);

    /* Gives it a plan with that unit. */
    bool (*add)(struct origin *origin, struct measurement *measurement, uint16_t unit,
                struct error *err);
    bool (*adopt)(struct origin *origin, struct measurement *measurement,
                  const struct display *display, struct ratio interval);
    bool (*start)(struct origin *origin, struct measurement *measurement, struct error *err);
    void (*stop)(struct origin *origin, struct measurement *measurement);
    void (*remove)(struct origin *origin, struct measurement *measurement);
    enum move (*advance)(struct origin *origin, uint64_t horizon, struct error *err);
    bool (*end)(struct origin *origin, struct error *err);

    /* These may be NULL. */
    bool (*sync)(struct origin *origin, struct error *err);
    bool (*skip)(struct origin *origin, struct error *err);
    bool (*begin)(struct origin *origin, struct error *err);
    bool (*check_whole)(const struct origin *origin, struct error *err);

    /* Without wires: the next entry up to the tick `until`. */
    bool (*next)(struct origin *origin, uint64_t until, struct entry *out);
    /* And then, a look for more. NULL for a diskette, which only whoever follows it refreshes. */
    enum move (*refresh)(struct origin *origin, struct error *err);
    /*
     * Without wires: adds a row for each that viewer_set_rows() is given. A viewer asks for the
     * expression of a search in the same way. NULL where no waveform is kept.
     */
    bool (*load_waves)(struct origin *origin, const struct display *rows, struct kept_waves *out,
                       struct error *err);
};

extern const struct origin_class dcu_origin, diskette_origin, fleet_origin;

/* The first that no measurement has. */
uint16_t origin_free_unit(const struct origin *origin);
bool origin_check_wires(const char *source, struct error *err);
/* --start and --for, either of which may be NULL. They count from the start that `range` has. */
bool origin_parse_range(const struct timebase *base, const char *start, const char *length,
                        struct time_range *range, struct error *err);
/* Asks the listener. */
bool origin_goes_on(const struct origin *origin);
/* Hands an entry to the listener. */
void origin_tell(const struct origin *origin, const struct entry *entry);
/* Has the plan's class check a record. A failure is told at once, and is a doubt from then on. */
void origin_check_record(struct origin *origin, const struct plan *plan,
                         const struct record *record);

static inline void sink_take(struct sink sink, const struct plan *plan, const struct record *record)
{
    if (sink.take)
        sink.take(sink.context, plan, record);
}

/* Of a DCU. The link alone, for whoever opens its own channels. */
struct master *dcu_origin_connect(const struct origin_settings *settings, struct error *err);
/* It releases the panel's nodes that no measurement needs. */
void dcu_origin_sweep(struct origin *origin);
/* The same at once, after a measurement that the DCU refused part of has been removed. */
void dcu_origin_recover(struct origin *origin);
/* Gives the plans the newcomers that their patterns match. */
void dcu_origin_grow(struct origin *origin);
/*
 * For wires.h, whose watches look ahead of the cursor: `listener` gets the records that belong to
 * no measurement, and states wait until the cursor has passed them, or until they are released.
 */
void dcu_origin_look_ahead(struct origin *origin, struct feed_listener listener);
void dcu_origin_release_states(struct origin *origin, uint64_t before);
