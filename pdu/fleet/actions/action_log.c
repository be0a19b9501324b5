#include "pdu/fleet/actions/action_log.h"

#include <poll.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/memory.h"
#include "pdu/fleet/actions/lease.h"
#include "pdu/os/interrupt.h"

enum { RETRY_MS = 100 };

#define PATIENCE_NS (15 * NS_PER_S)

const char *const outcome_names[OUTCOMES] = { "none",   "unknown", "success", "failure",
                                              "fenced", "other",   "claimed" };

struct label deeds_new_name(void)
{
    uint64_t chance = clock_now_ns();

    if (getrandom(&chance, sizeof chance, 0) < 0) /* a kernel older than any that we run on */
        chance ^= (uint64_t)getpid() << 40;
    return label_printf("%016" PRIx64, chance);
}

static char *topic_of(const struct deed *action)
{
    return memory_format("register.action.%s.%" PRIu64, action->author, action->number);
}

static bool should_retry(enum bus_result result, uint64_t until_ns)
{
    return result == BUS_AWAY && clock_now_ns() < until_ns && !interrupt_is_pending() &&
           poll(NULL, 0, RETRY_MS) <= 0;
}

/* The register has three lines: what the action is, its outcome, and a reason or the claimant. */
struct fate deeds_read(struct bus *bus, const struct deed *action)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    char *topic = topic_of(action);
    struct letter letter = { 0 };
    struct fate fate = { .outcome = OUTCOME_NONE };
    enum bus_result result = BUS_AWAY;

    do {
        result = bus_read(bus, topic, &letter, &fate.reason);
    } while (should_retry(result, until_ns));
    if (result == BUS_DONE) {
        char *rest = buffer_text(&letter.text);
        const char *what = lines_next(&rest);
        const char *outcome = lines_next(&rest);

        fate.outcome = OUTCOME_UNKNOWN;
        for (enum outcome i = OUTCOME_SUCCESS; outcome && i <= OUTCOME_FAILURE; i++)
            if (strcmp(outcome, outcome_names[i]) == 0)
                fate.outcome = i;
        if (!what || strcmp(what, action->what) != 0)
            fate.outcome = OUTCOME_OTHER;
        if (fate.outcome == OUTCOME_UNKNOWN && outcome &&
            strcmp(outcome, outcome_names[OUTCOME_CLAIMED]) == 0)
            fate.claimant = label_printf("%.32s", rest ? rest : "");
        else
            error_set(&fate.reason, "%s", rest ? rest : "");
        fate.revision = letter.sequence;
    }
    buffer_free(&letter.text);
    free(topic);
    return fate;
}

static enum bus_result write_fate(struct bus *bus, const struct deed *action, struct fate *fate)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    char *topic = topic_of(action);
    char *text =
        memory_format("%s\n%s\n%s", action->what, outcome_names[fate->outcome],
                      fate->outcome == OUTCOME_CLAIMED ? fate->claimant.text : fate->reason.text);
    enum bus_result result = BUS_AWAY;

    do {
        result = bus_swap(bus, topic, text, &fate->revision, &fate->reason);
    } while (should_retry(result, until_ns));
    free(text);
    free(topic);
    return result;
}

/* Our own first try may be what a second finds in its way, so a claim bears a name. */
struct fate deeds_claim(struct bus *bus, const struct deed *action)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    struct label claimant = deeds_new_name();
    struct fate fate = { .outcome = OUTCOME_NONE };
    enum bus_result result = BUS_DONE;
    uint64_t token = 0;

    do {
        if (action->token != 0)
            result = lease_read_token(bus, action->author, &token, &fate.reason);
    } while (should_retry(result, until_ns));
    if (result != BUS_DONE)
        return fate;
    if (token != action->token)
        return (struct fate){ .outcome = OUTCOME_FENCED };
    fate.outcome = OUTCOME_CLAIMED;
    fate.claimant = claimant;
    result = write_fate(bus, action, &fate);
    if (result == BUS_NOTHING)
        fate = deeds_read(bus, action);
    else if (result != BUS_DONE)
        fate.outcome = OUTCOME_NONE;
    if (fate.outcome == OUTCOME_UNKNOWN && strcmp(fate.claimant.text, claimant.text) == 0)
        fate.outcome = OUTCOME_CLAIMED;
    return fate;
}

void deeds_settle(struct bus *bus, const struct deed *action, const struct fate *fate)
{
    struct fate copy = *fate;

    write_fate(bus, action, &copy);
}
