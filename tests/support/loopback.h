/* A real DCU in a thread of the test's own process, on a socket pair. */
#pragma once

#include <pthread.h>

#include "isa/instruction.h"
#include "isa/record.h"
#include "pdu/client/master.h"

struct loopback {
    pthread_t thread;
    int dcu_end;
    struct master *master;
    struct status status; /* of the last reply */
    struct buffer listing;
};

/* Starts the DCU alone, and returns the descriptor to reach it by, which the caller closes. */
int loopback_serve(struct loopback *loop);
/* Starts it with a master. */
void loopback_start(struct loopback *loop);
/* Frees the master, if there is one, and waits for the DCU. */
void loopback_stop(struct loopback *loop);

/* Adds the records of a reply but its status to `loop->listing`, a line each. */
void loopback_take(struct loopback *loop, const struct buffer *reply);
/* Sends `code`, and empties it. Returns its records as text, borrowed until the next call. */
const char *loopback_call(struct loopback *loop, uint8_t channel, struct buffer *code);
/* The same for assembly text, in ticks and probe ids. The second stores and runs it. */
const char *loopback_send(struct loopback *loop, uint8_t channel, const char *text);
const char *loopback_run(struct loopback *loop, uint8_t channel, const char *text);
/* Opens a source, after any settings that `code` holds; that may be NULL. */
void loopback_open(struct loopback *loop, uint8_t channel, struct buffer *code, const char *name);
/* Adds the instructions of assembly text. */
void loopback_assemble(struct buffer *code, const char *text);
