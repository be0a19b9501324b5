/* Writes some of an origin's past to a file, as pdu capture would, beside whatever it measures. */
#pragma once

#include "pdu/measure/origin.h"

struct export_request {
    const char *path;
    bool force;
    const struct display *rows; /* a bus or a sensor is written as its lines */
    struct time_range ticks;
    struct feed_source source; /* that the origin was opened with; it has the name and clock */
    const struct notes *notes;
};

struct export;

/* The origin has wires. The export may outlive it. */
struct export *export_begin(struct origin *origin, const struct export_request *request,
                            struct error *err);
/* Never waits. MOVE_ENDED once the file is whole. */
enum move export_step(struct export *export, struct error *err);
uint64_t export_watch(const struct export *export, struct pollfd watch[2]);
double export_progress(const struct export *export);
/* Unless it has ended, no file is left. */
void export_free(struct export *export);
