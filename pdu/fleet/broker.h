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

enum bus_result {
    BUS_DONE,
    BUS_NOTHING, /* there is no such letter, or none yet; or another has written the register */
    BUS_AWAY,    /* the servers did not answer: what was asked may yet happen */
    BUS_REFUSED, /* asking again will not help */
};

/* All zeros is an empty one. Free its text. */
struct letter {
    struct buffer text;
    uint64_t sequence;  /* its place in the stream: a register's revision */
    uint64_t stored_ns; /* since 1970, by the servers' clock */
};

struct bus;

/* Checks the address and the credentials' files, but does not connect. */
struct bus *bus_new(const char *address, struct error *err);
void bus_free(struct bus *bus);
const char *bus_fleet(const struct bus *bus);
/* Connects, and makes the streams if they are not there. Every call below does this first. */
enum bus_result bus_connect(struct bus *bus, struct error *err);
/*
 * The same, trying for as long as a cluster may take to choose a leader, unless no server is up.
 * It does bus_time() too, unless `now_ns` is NULL.
 */
bool bus_await(struct bus *bus, uint64_t *now_ns, struct error *err);

/* The most that a letter may hold. */
size_t bus_limit(struct bus *bus);
/*
 * Readers must drop repeats. NATS could, by a message id, but in version 2.9 each letter that it
 * drops can make a server that has been away lose others from its copy of the log.
 */
enum bus_result bus_append(struct bus *bus, const char *topic, const char *text, struct error *err);
/* Appends an empty letter, which only tells the time. */
enum bus_result bus_beat(struct bus *bus, struct error *err);
/* Reads the servers' clock, by way of a beat. */
enum bus_result bus_time(struct bus *bus, uint64_t *now_ns, struct error *err);

/* The log is read from the first letter stored at that time or later. */
void bus_follow(struct bus *bus, uint64_t from_ns);
/* Its next letter, whatever has happened to the servers. Waits for a quarter of a second or so. */
enum bus_result bus_next(struct bus *bus, struct letter *out, struct error *err);

/* What a register holds, according to the stream's leader. */
enum bus_result bus_read(struct bus *bus, const char *topic, struct letter *out, struct error *err);
/*
 * Writes it only if it stands at `*revision`, which is 0 while it is empty, and updates that.
 * Only the first write is proof against one that another makes at the same moment.
 */
enum bus_result bus_swap(struct bus *bus, const char *topic, const char *text, uint64_t *revision,
                         struct error *err);

/* BUS_NOTHING where nobody serves the topic. */
enum bus_result bus_ask(struct bus *bus, const char *topic, const char *text, uint64_t wait_ns,
                        struct buffer *answer, struct error *err);
/* The next request, waiting up to `wait_ns`. The topic is the same at every call. */
enum bus_result bus_serve(struct bus *bus, const char *topic, uint64_t wait_ns,
                          struct buffer *request, struct error *err);
/* Answers the last of those. */
void bus_answer(struct bus *bus, const char *text);
