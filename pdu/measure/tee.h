/* An output that gives everything to a diskette and to the metrics, and then to another output. */
#pragma once

#include "pdu/measure/job.h"

/*
 * Puts one before `*output`, which may be NULL, and which it then owns, if the job asks for either.
 * The job is borrowed. The diskette is made when the output begins, and output_flush() reports its
 * failures.
 */
bool tee_insert(const struct job *job, const struct timebase *base, struct output **output,
                struct error *err);
/* That of a tee which has begun and not ended; NULL for any other output, and for NULL. */
struct recorder *tee_recorder(const struct output *output);
