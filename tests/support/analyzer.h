/*
 * SUMP analyzers, which a thread plays on the pseudo-terminal "port". It needs uart_set_up(). The
 * models with a name behave as the source of that firmware does.
 *
 * Those watch these signals, in time since the arming: D0 and D8 are high from 200 to 400 us of
 * each millisecond, D1 from 400 to 600 us, and D2 from 50 to 100 ms of every 200. The probes of the
 * others count the samples from 0.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "tests/support/live.h"

enum analyzer_model {
    ANALYZER_PLAIN,    /* 16 probes, 2,048 bytes and 20 MHz; it needs a reset to be armed again */
    ANALYZER_TERSE,    /* it answers "1SLO", has no metadata, and sends the oldest sample first */
    ANALYZER_DEEP,     /* 1 MiB, and only the long counts */
    ANALYZER_CARELESS, /* a plain one that ignores the groups, and answers without delay */
    ANALYZER_ULA,      /* dotcypress/ula */
    ANALYZER_ULA_SWAPPING, /* its later builds, which shift samples in from the other side */
    ANALYZER_DGATF,        /* dgatf/logic_analyzer_rp2040 */
    ANALYZER_PICOPROBE,    /* the SUMP fork of picoprobe, at 125 MHz */
    ANALYZER_ARDUINO,      /* gillham/logic_analyzer, on an Uno */
};

struct analyzer {
    enum analyzer_model model;
    atomic_bool mute;    /* it sends nothing at all */
    atomic_bool barren;  /* it sends no samples */
    atomic_bool garbles; /* each upload is counted as a framing error */

    struct pty pty;
    pthread_t thread;
    atomic_bool off;
    bool spent;
    int uploads;
    uint32_t registers[256]; /* by the command that sets them */
};

struct analyzer *analyzer_plug(enum analyzer_model model);
/* Frees it, and returns the divider that it was last given. */
uint32_t analyzer_unplug(struct analyzer *analyzer);
