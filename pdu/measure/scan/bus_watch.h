/*
 * A wrong setting must not pass for data. So every bus with a rate is watched by one unit of the
 * PDU's own, however it is used, and one that gives mostly garbled transfers is told of, once.
 */
#pragma once

#include "pdu/measure/origin.h"

enum { BUS_WATCH_UNIT = ISA_UNITS - 1 };

/* All zeros is one that is not watching. */
struct bus_watch {
    struct origin *origin;
    struct origin_settings settings; /* for reading the source again */
    char *hints[HINTS];
    ARRAY(struct watched_bus) buses; /* the unit's list */
    struct tree told;                /* the texts of buses */
};

/* It does nothing for an origin that has nobody to tell. */
void bus_watch_init(struct bus_watch *watch, struct origin *origin,
                    const struct origin_settings *settings);
void bus_watch_free(struct bus_watch *watch);
/* Sets the unit up anew if the panel has gained a bus. True if it then has to be started. */
bool bus_watch_update(struct bus_watch *watch);
struct ratio bus_watch_interval(const struct bus_watch *watch);
/* Frees the unit, so that its buses can be released. The next update takes those that are left. */
void bus_watch_drop(struct bus_watch *watch);
/* A record of the unit. */
void bus_watch_take(struct bus_watch *watch, const struct record *record);
