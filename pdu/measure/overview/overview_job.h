/*
 * Fills an overview from wires: it scans the source, and then measures each row from the start.
 * Both run on channels of their own, so the displays and their recording know nothing of it.
 */
#pragma once

#include "frames/overview/overview.h"
#include "pdu/measure/origin.h"

struct overview_request {
    const struct origin *beside; /* whose link and range it is; if it is shared, it must last */
    struct origin_settings
        settings;            /* that that was opened with, but the first of three channels */
    uint64_t from;           /* the tick to start at */
    uint64_t length;         /* of the source, or a guess; TICK_NEVER without either */
    bool paced;              /* it is played against the clock, so results must come often */
    struct library *library; /* it takes this over */
};

/* `overview` must outlast it, and tells of any failure. */
struct overview_job *overview_job_new(const struct overview_request *request,
                                      struct overview *overview);
void overview_job_free(struct overview_job *job);

/* As origin_advance(), and the next as origin_watch(), until it is done. NULL is done. */
enum move overview_job_advance(struct overview_job *job, uint64_t horizon);
uint64_t overview_job_watch(const struct overview_job *job, struct pollfd watch[2]);
bool overview_job_is_done(const struct overview_job *job);
/* The share of a file that it has measured; -1 if that is not known. */
double overview_job_progress(const struct overview_job *job);
