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

struct label action_log_new_name(void)
{
    uint64_t chance = clock_now_ns();

    if (getrandom(&chance, sizeof chance, 0) < 0) /* a kernel older than any that we run on */
        chance ^= (uint64_t)getpid() << 40;
    return label_printf("%016" PRIx64, chance);
}

static char *topic_of(const struct logged_action *action)
{
    return memory_format("register.action.%s.%" PRIu64, action->author, action->number);
}

static bool should_retry(enum broker_result result, uint64_t until_ns)
{
    return result == BROKER_AWAY && clock_now_ns() < until_ns && !interrupt_is_pending() &&
           poll(NULL, 0, RETRY_MS) <= 0;
}

/* The register has three lines: what the action is, its outcome, and a reason or the claimant. */
struct action_result action_log_read(struct broker *broker, const struct logged_action *action)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    char *topic = topic_of(action);
    struct envelope envelope = { 0 };
    struct action_result result = { .outcome = OUTCOME_NONE };
    enum broker_result got = BROKER_AWAY;

    do {
        got = broker_read(broker, topic, &envelope, &result.reason);
    } while (should_retry(got, until_ns));
    if (got == BROKER_DONE) {
        char *rest = buffer_text(&envelope.text);
        const char *what = lines_next(&rest);
        const char *outcome = lines_next(&rest);

        result.outcome = OUTCOME_UNKNOWN;
        for (enum outcome i = OUTCOME_SUCCESS; outcome && i <= OUTCOME_FAILURE; i++)
            if (strcmp(outcome, outcome_names[i]) == 0)
                result.outcome = i;
        if (!what || strcmp(what, action->what) != 0)
            result.outcome = OUTCOME_OTHER;
        if (result.outcome == OUTCOME_UNKNOWN && outcome &&
            strcmp(outcome, outcome_names[OUTCOME_CLAIMED]) == 0)
            result.claimant = label_printf("%.32s", rest ? rest : "");
        else
            error_set(&result.reason, "%s", rest ? rest : "");
        result.revision = envelope.sequence;
    }
    buffer_free(&envelope.text);
    free(topic);
    return result;
}

static enum broker_result write_action_result(struct broker *broker,
                                              const struct logged_action *action,
                                              struct action_result *result)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    char *topic = topic_of(action);
    char *text = memory_format("%s\n%s\n%s", action->what, outcome_names[result->outcome],
                               result->outcome == OUTCOME_CLAIMED ? result->claimant.text
                                                                  : result->reason.text);
    enum broker_result got = BROKER_AWAY;

    do {
        got = broker_swap(broker, topic, text, &result->revision, &result->reason);
    } while (should_retry(got, until_ns));
    free(text);
    free(topic);
    return got;
}

/* Our own first try may be what a second finds in its way, so a claim bears a name. */
struct action_result action_log_claim(struct broker *broker, const struct logged_action *action)
{
    uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
    struct label claimant = action_log_new_name();
    struct action_result result = { .outcome = OUTCOME_NONE };
    enum broker_result got = BROKER_DONE;
    uint64_t token = 0;

    do {
        if (action->token != 0)
            got = lease_read_token(broker, action->author, &token, &result.reason);
    } while (should_retry(got, until_ns));
    if (got != BROKER_DONE)
        return result;
    if (token != action->token)
        return (struct action_result){ .outcome = OUTCOME_FENCED };
    result.outcome = OUTCOME_CLAIMED;
    result.claimant = claimant;
    got = write_action_result(broker, action, &result);
    if (got == BROKER_NOTHING)
        result = action_log_read(broker, action);
    else if (got != BROKER_DONE)
        result.outcome = OUTCOME_NONE;
    if (result.outcome == OUTCOME_UNKNOWN && strcmp(result.claimant.text, claimant.text) == 0)
        result.outcome = OUTCOME_CLAIMED;
    return result;
}

void action_log_settle(struct broker *broker, const struct logged_action *action,
                       const struct action_result *result)
{
    struct action_result copy = *result;

    write_action_result(broker, action, &copy);
}
