#include "pdu/fleet/publish/request_server.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/worker.h"

enum { AUTHOR = 1, NUMBER, TOKEN, WHAT, VERB, NAME };

#define LISTEN_NS (100 * NS_PER_MS)

struct attendant {
    struct bus *bus;
    char *topic;
    const struct ownership *ownership;
    const struct permits *permits;
    struct worker worker;

    /* Under the worker's lock. */
    word_list work; /* borrowed from the request; empty while there is none */
    struct fate *fate;
};

bool permits_offer(const struct permits *permits, const char *name)
{
    for (size_t i = 0; i < permits->offers.count; i++)
        if (strcmp(permits->offers.items[i], name) == 0 ||
            text_matches(permits->offers.items[i], name))
            return true;
    return false;
}

static struct fate refuse(const char *reason)
{
    struct fate fate = { .outcome = OUTCOME_FAILURE };

    error_set(&fate.reason, "%s", reason);
    return fate;
}

/* The main thread never leaves work half done, so what it has not finished, it has not begun. */
static void have_done(struct attendant *attendant, const word_list *words, size_t verb,
                      struct fate *fate)
{
    fate->outcome = OUTCOME_FAILURE;
    error_set(&fate->reason, "the node was stopping");
    worker_lock(&attendant->worker);
    attendant->work = (word_list){ .items = words->items + verb, .count = words->count - verb };
    attendant->fate = fate;
    while (attendant->work.count > 0 && !attendant->worker.stopping)
        worker_wait(&attendant->worker, clock_now_ns() + NS_PER_S);
    attendant->work = (word_list){ 0 };
    worker_unlock(&attendant->worker, false);
}

static struct fate act(struct attendant *attendant, const word_list *words)
{
    struct deed action = { .author = words->items[AUTHOR], .what = words->items[WHAT] };
    struct error err;

    if (!address_check_name(action.author, &err) ||
        !units_parse_whole(words->items[NUMBER], 0, UINT64_MAX, &action.number, &err) ||
        !units_parse_whole(words->items[TOKEN], 0, UINT64_MAX, &action.token, &err) ||
        strchr(action.what, '\n') || !text_is_one_of(words->items[VERB], "call set"))
        return refuse("the node does not understand the request; install one release on both");
    if (!permits_offer(attendant->permits, words->items[NAME]))
        return refuse("the node does not offer that; start its publisher with --offer");

    struct fate fate = deeds_claim(attendant->bus, &action);

    if (fate.outcome == OUTCOME_CLAIMED) {
        have_done(attendant, words, VERB, &fate);
        deeds_settle(attendant->bus, &action, &fate);
    }
    return fate;
}

static struct fate obey(struct attendant *attendant, const word_list *words)
{
    const char *verb = words->count > 0 ? words->items[0] : "";
    struct fate fate = { .outcome = OUTCOME_SUCCESS };

    if (strcmp(verb, "act") == 0 && words->count > NAME)
        return act(attendant, words);
    if (strcmp(verb, "level") == 0 && words->count == 3 && !attendant->permits->levels)
        return refuse("the node does not allow that; start its publisher with --allow-levels");
    if (strcmp(verb, "level") == 0 && words->count == 3)
        have_done(attendant, words, 0, &fate);
    else if (strcmp(verb, "who") != 0)
        return refuse("the node does not understand the request; install one release on both");
    return fate;
}

static bool attend(void *context)
{
    struct attendant *attendant = context;
    struct buffer text = { 0 };
    word_list words = { 0 };
    struct error err;
    enum bus_result result =
        ownership_is_sure(attendant->ownership)
            ? bus_serve(attendant->bus, attendant->topic, LISTEN_NS, &text, &err)
            : BUS_AWAY;

    /* The process may have been frozen while it waited. */
    if (result == BUS_DONE && ownership_is_sure(attendant->ownership)) {
        struct fate fate = words_split(buffer_text(&text), &words, &err) ? obey(attendant, &words)
                                                                         : refuse(err.text);

        text.size = 0;
        buffer_printf(&text, "%s %s", outcome_names[fate.outcome], fate.reason.text);
        bus_answer(attendant->bus, buffer_text(&text));
    } else if (result != BUS_NOTHING) {
        worker_rest(&attendant->worker, LISTEN_NS);
    }
    words_free(&words);
    buffer_free(&text);
    return result != BUS_REFUSED;
}

struct attendant *attendant_new(struct bus *bus, const char *node,
                                const struct ownership *ownership, const struct permits *permits)
{
    struct attendant *attendant = NEW(struct attendant);

    *attendant = (struct attendant){ .bus = bus,
                                     .topic = memory_format("ask.%s", node),
                                     .ownership = ownership,
                                     .permits = permits };
    worker_start(&attendant->worker, attend, attendant);
    return attendant;
}

void attendant_free(struct attendant *attendant)
{
    if (!attendant)
        return;
    worker_stop(&attendant->worker);
    free(attendant->topic);
    free(attendant);
}

const word_list *attendant_work(struct attendant *attendant)
{
    worker_lock(&attendant->worker);

    bool waiting = attendant->work.count > 0;

    worker_unlock(&attendant->worker, false);
    return waiting ? &attendant->work : NULL;
}

void attendant_finish(struct attendant *attendant, enum outcome outcome, const char *reason)
{
    worker_lock(&attendant->worker);
    attendant->fate->outcome = outcome;
    error_set(&attendant->fate->reason, "%s", outcome == OUTCOME_SUCCESS ? "" : reason);
    attendant->work = (word_list){ 0 };
    worker_unlock(&attendant->worker, true);
}
