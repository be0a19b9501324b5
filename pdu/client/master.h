/*
 * The PDU's end of the link. Each channel has one request out at a time, and any number of
 * channels may. A frame that gets no answer is sent again under the same sequence number.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "isa/link/link.h"

struct master;

struct master_settings {
    uint16_t payload_max;      /* 0: as much as a frame can hold */
    uint64_t retry_ns;         /* 0: a quarter of a second */
    const struct notes *trace; /* gets the traffic, disassembled; may be NULL */
    uint64_t frame_ns;         /* how long a frame takes on a slow line; retries wait for it */
    const char *unreached;     /* a lasting text: the remedy if no DCU ever answers; may be NULL */
};

/* Takes the descriptors over, and the process `child` unless that is 0. */
struct master *master_new(int in, int out, pid_t child, const struct master_settings *settings);
/* Starts the dcu that stands beside this program, or else the one on PATH. */
struct master *master_spawn(const struct master_settings *settings, struct error *err);
/* Runs `command`, split into words with no shell, with "dcu --stdio" after it. */
struct master *master_spawn_via(const char *command, const struct master_settings *settings,
                                struct error *err);
/* Gives it another owner. */
struct master *master_share(struct master *master);
/* For the last owner, it ends the link, and waits for the child. */
void master_free(struct master *master);

/* A channel for whoever has no fixed one, until it is given back. False if all are taken. */
bool master_lend_channel(struct master *master, uint8_t *channel);
void master_return_channel(struct master *master, uint8_t channel);

/* The channel must have no request out. The code is copied. */
void master_send(struct master *master, uint8_t channel, const uint8_t *code, size_t size);
/* Whether a request is out, or its reply has not been taken. */
bool master_is_busy(const struct master *master, uint8_t channel);
bool master_has_reply(const struct master *master, uint8_t channel);
/* If the reply is there, puts it in place of what `reply` held. */
bool master_take(struct master *master, uint8_t channel, struct buffer *reply);

/* Does what can be done without waiting. False, from then on, once the DCU has gone. */
bool master_pump(struct master *master, struct error *err);
/* What to poll for, and until when, before the next pump. A lent channel's reply can wait. */
uint64_t master_watch(const struct master *master, struct pollfd watch[2]);
/* Pumps until the channel's reply is there, and takes it. */
bool master_await(struct master *master, uint8_t channel, struct buffer *reply, struct error *err);
/* How many frames had to be sent again. */
uint64_t master_retries(const struct master *master);
/* How many bytes have come that were not part of a sound frame. */
uint64_t master_damage(const struct master *master);
