#include "pdu/fleet/publish/publication.h"

#include <poll.h>

#include "pdu/fleet/address.h"
#include "pdu/fleet/publish/action_exec.h"
#include "pdu/fleet/publish/publisher.h"
#include "pdu/os/folders.h"
#include "pdu/os/interrupt.h"

enum { LOOK_MS = 100 };

struct publication {
    const struct publication_settings *settings;
    struct broker *broker;
    struct permits permits;
    struct spool *spool;
    struct ownership *ownership;
    struct sender *sender;
    struct request_server *server;
    struct output *publisher;
    size_t entries_seen; /* of the catalogue */
};

static bool check_names(const struct publication_settings *settings, struct error *err)
{
    for (size_t i = 0; i < settings->groups.count; i++)
        if (!address_check_name(settings->groups.items[i], err))
            return FAIL_AT(err, "--group");
    return address_check_name(settings->node, err) || FAIL_AT(err, "--node");
}

static struct spool *open_spool(const struct publication_settings *settings,
                                const struct broker *broker, struct error *err)
{
    char *name = memory_format("%s.%s.spool", broker_fleet(broker), settings->node);
    char *path = settings->spool ? memory_text(settings->spool) : folders_state_file(name, true);
    struct spool *spool = path ? spool_open(path, settings->spool_bytes, err) : NULL;

    if (!path)
        error_set(err, "there is no home folder to keep the spool in; name a file with --spool");
    free(path);
    free(name);
    return spool;
}

/* Servers that are away stop nothing: that is what the spool is for. */
static bool check_in(struct ownership *ownership, struct error *err)
{
    enum broker_result result = BROKER_NOTHING;

    while ((result = ownership_keep(ownership, err)) == BROKER_NOTHING) {
        if (interrupt_is_pending())
            return FAIL(err, "interrupted before anything was measured");
        poll(NULL, 0, LOOK_MS);
    }
    return result != BROKER_REFUSED;
}

struct publication *publication_open(const struct publication_settings *settings,
                                     struct output **output, struct error *err)
{
    struct publication *self = NEW(struct publication);
    struct broker *broker = check_names(settings, err) ? broker_new(settings->address, err) : NULL;

    self->settings = settings;
    self->permits =
        (struct permits){ .offers = settings->offers, .levels = settings->allows_levels };
    self->broker = broker;
    self->spool = broker ? open_spool(settings, broker, err) : NULL;
    self->ownership =
        self->spool ? ownership_new(broker, settings->node, spool_id(self->spool)) : NULL;
    if (!self->ownership || !check_in(self->ownership, err)) {
        publication_close(self, NULL, false, err);
        return NULL;
    }
    self->sender =
        sender_new(broker, settings->node, settings->notes, self->spool, self->ownership);
    self->server = request_server_new(broker, settings->node, self->ownership, &self->permits);
    *output = self->publisher = publisher_new(settings, broker, self->sender);
    return self;
}

void publication_attend(void *context, struct feed *feed)
{
    struct publication *self = context;
    const word_list *work = request_server_work(self->server);
    size_t entries = probes_entry_count(feed->probes);
    struct error err;

    if (self->permits.offers.count > 0 && self->entries_seen != entries)
        publisher_offer(self->publisher, action_exec_list_offers(&self->permits, feed->probes));
    self->entries_seen = entries;
    if (work)
        request_server_finish(self->server, action_exec_perform(feed, work, &err), err.text);
}

/* What is left is no failure of a publisher that was told to stop. */
static bool drain(const struct publication *self, bool ok, struct error *err)
{
    uint64_t left = sender_drain(self->sender);
    struct error news;

    error_set(&news, "%s message%s still in the spool, and will go when node %s is next started",
              units_grouped(left).text, left == 1 ? " is" : "s are", self->settings->node);
    ok = ok && sender_check(self->sender, err);
    if (left > 0 && (!ok || interrupt_is_pending()))
        notes_say(self->settings->notes, "%s", news.text);
    return ok && (left == 0 || interrupt_is_pending() || FAIL(err, "%s", news.text));
}

bool publication_close(struct publication *publication, struct output *output, bool ok,
                       struct error *err)
{
    if (!publication)
        return false;
    if (output) {
        request_server_free(publication->server);
        output_free(output);
        ok = drain(publication, ok, err);
    }
    sender_free(publication->sender);
    ownership_free(publication->ownership);
    spool_close(publication->spool);
    broker_free(publication->broker);
    free(publication);
    return ok;
}
