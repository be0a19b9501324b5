/* Built in place of net/ where its libraries are missing: nothing opens, and that says why. */
#include "pdu/fleet/address.h"
#include "pdu/fleet/broker.h"
#include "pdu/fleet/http.h"
#include "pdu/fleet/message.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static enum bus_result refuse(struct error *err)
{
    error_set(err, "this pdu was built without the fleet and its metrics; install libnats-dev, "
                   "libjansson-dev and libmicrohttpd-dev, and run make again");
    return BUS_REFUSED;
}

struct bus *bus_new(const char *address, struct error *err)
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

/* Without a bus the rest is never reached, but for the freeing of NULL. */

/* clang-format off */
void http_stop(struct http *http) {}
void bus_free(struct bus *bus) {}
void bus_follow(struct bus *bus, uint64_t from_ns) {}
void bus_answer(struct bus *bus, const char *text) {}
const char *bus_fleet(const struct bus *bus) { return ""; }
size_t bus_limit(struct bus *bus) { return 0; }
bool bus_await(struct bus *bus, uint64_t *now_ns, struct error *err)
{ return refuse(err) == BUS_DONE; }
bool bulletin_read(const struct buffer *text, struct bulletin *out, struct error *err)
{ return refuse(err) == BUS_DONE; }
struct bulletin_writer *bulletin_begin(const struct masthead *masthead, size_t limit)
{ return NULL; }
bool bulletin_add_display(struct bulletin_writer *writer, const struct plan *plan,
                          const struct record *record, bool partial) { return false; }
bool bulletin_add_gap(struct bulletin_writer *writer, const struct record *gap) { return false; }
char *bulletin_end(struct bulletin_writer *writer, bool leaving) { return NULL; }
char *bulletin_stamp(const char *text, const struct stamp *stamp) { return NULL; }

#define REFUSED(name, ...) \
    enum bus_result name(__VA_ARGS__, struct error *err) { return refuse(err); }

REFUSED(bus_connect, struct bus *bus)
REFUSED(bus_append, struct bus *bus, const char *topic, const char *text)
REFUSED(bus_beat, struct bus *bus)
REFUSED(bus_time, struct bus *bus, uint64_t *now_ns)
REFUSED(bus_next, struct bus *bus, struct letter *out)
REFUSED(bus_read, struct bus *bus, const char *topic, struct letter *out)
REFUSED(bus_swap, struct bus *bus, const char *topic, const char *text, uint64_t *revision)
REFUSED(bus_ask, struct bus *bus, const char *topic, const char *text, uint64_t wait_ns,
        struct buffer *answer)
REFUSED(bus_serve, struct bus *bus, const char *topic, uint64_t wait_ns, struct buffer *request)
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */
