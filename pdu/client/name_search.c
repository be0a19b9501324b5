#include "pdu/client/name_search.h"

#include "pdu/client/programs.h"

enum { SPARE_CHANNEL = ISA_CHANNELS - 1 };

/* Until the probe has had that text, or the file has ended. */
static bool read_ahead(struct feed *ahead, const struct probe *probe, const char *text,
                       const struct feed_listener *asker, struct error *err)
{
    EMIT(feed_code(ahead), CONNECT, ISA_HIGH + 1, probe->id);
    instruction_encode_list(feed_code(ahead), INSTRUCTION(COUNTERS, 0), &(uint16_t){ ISA_HIGH + 1 },
                            1);
    programs_measure(feed_code(ahead), (struct time_range){ 0, TICK_NEVER },
                     &(struct starter){ .interval = { 0, 1 } }, 1);
    while (!value_names_find_text(probes_value_names(ahead->probes, probe), text, NULL) &&
           !ahead->status.ended) {
        feed_run(ahead, TICK_NEVER);
        if (!feed_await(ahead, err))
            return false;
        if (asker->go_on && !asker->go_on(asker->context))
            return FAIL(err, "interrupted before anything was measured");
    }
    return true;
}

bool name_search(void *context, struct value_names *names, const char *text, struct error *err)
{
    struct feed *feed = context;
    const struct probe *probe = probes_find_text(feed->probes, names);

    if (!probe || names == feed->searched)
        return true;
    if (feed->info.kind != SOURCE_FILE)
        return FAIL(err,
                    "\"%.100s\" has not been \"%.100s\" so far, and a pipe cannot be read ahead; "
                    "check the name, or save the dump to a file",
                    probe->name, text);

    struct feed *ahead = feed_open(feed->master, SPARE_CHANNEL,
                                   &(struct feed_source){ .name = feed->name, .rate = feed->rate },
                                   NULL, (struct feed_listener){ 0 }, err);
    bool ok = ahead && read_ahead(ahead, probe, text, &feed->listener, err);
    const struct value_names *found = ok ? probes_value_names(ahead->probes, probe) : NULL;

    for (size_t i = 0; i < value_names_count(found); i++)
        value_names_add(names, *value_names_at(found, i));
    if (ok && ahead->status.ended)
        feed->searched = names;
    feed_close(ahead);
    return ok;
}
