/*
 * All that the fleet asks of NATS. Every subject starts with probetop.FLEET, and a topic is the
 * rest of it. There are three kinds:
 *
 *   log.*       one stream of everything that the nodes publish, in the order it was stored
 *   register.>  a second stream that keeps one text a topic, changed by compare-and-set
 *   ask.*       requests to a node, which are not stored
 *
 * Any thread may call these, but only one may follow the log, and only one may serve.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum broker_result {
    BROKER_DONE,
    BROKER_NOTHING, /* there is no such envelope, or none yet; or another has written the register
                     */
    BROKER_AWAY,    /* the servers did not answer: what was asked may yet happen */
    BROKER_REFUSED, /* asking again will not help */
};

/* All zeros is an empty one. Free its text. */
struct envelope {
    struct buffer text;
    uint64_t sequence;  /* its place in the stream: a register's revision */
    uint64_t stored_ns; /* since 1970, by the servers' clock */
};

struct broker;

/* Checks the address and the credentials' files, but does not connect. */
struct broker *broker_new(const char *address, struct error *err);
void broker_free(struct broker *broker);
const char *broker_fleet(const struct broker *broker);
/* Connects, and makes the streams if they are not there. Every call below does this first. */
enum broker_result broker_connect(struct broker *broker, struct error *err);
/*
 * The same, trying for as long as a cluster may take to choose a leader, unless no server is up.
 * It does broker_time() too, unless `now_ns` is NULL.
 */
bool broker_await(struct broker *broker, uint64_t *now_ns, struct error *err);

/* The most that an envelope may hold. */
size_t broker_limit(struct broker *broker);
/*
 * Readers must drop repeats. NATS could, by a message id, but in version 2.9 each envelope that it
 * drops can make a server that has been away lose others from its copy of the log.
 */
enum broker_result broker_append(struct broker *broker, const char *topic, const char *text,
                                 struct error *err);
/*
 * Appends an empty envelope, which tells the time, and that nodes could have spoken. They cannot
 * while the registers, which have a leader of their own, are away; so then there is none.
 */
enum broker_result broker_beat(struct broker *broker, struct error *err);
/* Reads the servers' clock, by way of a beat. */
enum broker_result broker_time(struct broker *broker, uint64_t *now_ns, struct error *err);

/* The log is read from the first envelope stored at that time or later. */
void broker_follow(struct broker *broker, uint64_t from_ns);
/* Its next envelope, whatever has happened to the servers. Waits for a quarter of a second or so.
 */
enum broker_result broker_next(struct broker *broker, struct envelope *out, struct error *err);

/* What a register holds, according to the stream's leader. */
enum broker_result broker_read(struct broker *broker, const char *topic, struct envelope *out,
                               struct error *err);
/*
 * Writes it only if it stands at `*revision`, which is 0 while it is empty, and updates that.
 * Only the first write is proof against one that another makes at the same moment.
 */
enum broker_result broker_swap(struct broker *broker, const char *topic, const char *text,
                               uint64_t *revision, struct error *err);

/* BROKER_NOTHING where nobody serves the topic. */
enum broker_result broker_ask(struct broker *broker, const char *topic, const char *text,
                              uint64_t wait_ns, struct buffer *answer, struct error *err);
/* The next request, waiting up to `wait_ns`. The topic is the same at every call. */
enum broker_result broker_serve(struct broker *broker, const char *topic, uint64_t wait_ns,
                                struct buffer *request, struct error *err);
/* Answers the last of those. */
void broker_answer(struct broker *broker, const char *text);
