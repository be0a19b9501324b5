/* Built in place of net/ where its libraries are missing: nothing opens, and that says why. */
#include "pdu/fleet/address.h"
#include "pdu/fleet/broker.h"
#include "pdu/fleet/http.h"
#include "pdu/fleet/message.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static enum broker_result refuse(struct error *err)
{
    error_set(err, "this pdu was built without the fleet and its metrics; install libnats-dev, "
                   "libjansson-dev and libmicrohttpd-dev, and run make again");
    return BROKER_REFUSED;
}

struct broker *broker_new(const char *address, struct error *err)
{
    refuse(err);
    return NULL;
}

struct http *http_serve(const char *address, void (*write_page)(void *context, struct buffer *out),
                        void *context, const struct notes *notes, struct error *err)
{
    refuse(err);
    return NULL;
}

/* Without a broker the rest is never reached, but for the freeing of NULL. */

/* clang-format off */
void http_stop(struct http *http) {}
void broker_free(struct broker *broker) {}
void broker_follow(struct broker *broker, uint64_t from_ns) {}
void broker_answer(struct broker *broker, const char *text) {}
const char *broker_fleet(const struct broker *broker) { return ""; }
size_t broker_limit(struct broker *broker) { return 0; }
bool broker_await(struct broker *broker, uint64_t *now_ns, struct error *err)
{ return refuse(err) == BROKER_DONE; }
bool message_read(const struct buffer *text, struct message *out, struct error *err)
{ return refuse(err) == BROKER_DONE; }
struct message_writer *message_begin(const struct message_header *header, size_t limit)
{ return NULL; }
bool message_add_display(struct message_writer *writer, const struct plan *plan,
                          const struct record *record, bool partial) { return false; }
bool message_add_gap(struct message_writer *writer, const struct record *gap) { return false; }
char *message_end(struct message_writer *writer, bool leaving) { return NULL; }
char *message_stamp(const char *text, const struct stamp *stamp) { return NULL; }

#define REFUSED(name, ...) \
    enum broker_result name(__VA_ARGS__, struct error *err) { return refuse(err); }

REFUSED(broker_connect, struct broker *broker)
REFUSED(broker_append, struct broker *broker, const char *topic, const char *text)
REFUSED(broker_beat, struct broker *broker)
REFUSED(broker_time, struct broker *broker, uint64_t *now_ns)
REFUSED(broker_next, struct broker *broker, struct envelope *out)
REFUSED(broker_read, struct broker *broker, const char *topic, struct envelope *out)
REFUSED(broker_swap, struct broker *broker, const char *topic, const char *text, uint64_t *revision)
REFUSED(broker_ask, struct broker *broker, const char *topic, const char *text, uint64_t wait_ns,
        struct buffer *answer)
REFUSED(broker_serve, struct broker *broker, const char *topic, uint64_t wait_ns, struct buffer *request)
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */
