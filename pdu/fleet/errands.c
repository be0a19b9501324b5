#include "pdu/fleet/errands.h"

#include <string.h>

#include "pdu/fleet/publisher.h"

enum { ERRAND_CHANNEL = 2 };

static void list_offers(struct errands *errands, const struct probes *probes)
{
    word_list names = { 0 };

    errands->entries_seen = probes_entry_count(probes);
    for (size_t i = 0; i < errands->entries_seen; i++) {
        const struct probe *probe = probes_entry(probes, i);

        if ((probe->kind == PROBE_ACTUATOR || probe->kind == PROBE_OUTPUT) &&
            !probes_is_gone(probes, i) && permits_offer(errands->permits, probe->name))
            words_add(&names, probe->name);
    }
    publisher_offer(errands->publisher, names);
}

static bool set_output(struct feed *feed, const word_list *work, struct error *err)
{
    pin_list pins = { 0 };
    bool found = probes_find(feed->probes, work->items[1], &pins) && pins.count == 1;
    const struct probe *probe = found ? probes_entry(feed->probes, pins.items[0].entry) : NULL;

    free(pins.items);
    if (!probe || probe->kind != PROBE_OUTPUT || work->count != 3)
        return FAIL(err, "the node has no output \"%.100s\"", work->items[1]);
    EMIT(feed_code(feed), OUTPUT, probe->id, strcmp(work->items[2], "0") != 0);
    return feed_call(feed, err);
}

/* On a channel of its own, so that a fault does not end the measurement. */
static bool perform(struct feed *measuring, const word_list *work, struct error *err)
{
    struct feed_source source = { .name = "",
                                  .beside = measuring,
                                  .from = measuring->status.cursor };
    struct feed *feed = feed_open(measuring->master, ERRAND_CHANNEL, &source, NULL,
                                  (struct feed_listener){ 0 }, err);
    bool sound = feed && set_output(feed, work, err);

    feed_close(feed);
    return sound;
}

void errands_run(void *context, struct feed *feed)
{
    struct errands *errands = context;
    const word_list *work = attendant_work(errands->attendant);
    struct error err;

    if (errands->permits->offers.count > 0 &&
        errands->entries_seen != probes_entry_count(feed->probes))
        list_offers(errands, feed->probes);
    if (work)
        attendant_finish(errands->attendant, perform(feed, work, &err) ? NULL : err.text);
}
