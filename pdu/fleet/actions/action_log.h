/*
 * The action log, which makes an action happen at most once. Each has a register, named by its id,
 * which can be written first only once: whoever would carry it out, or call it off, must be the one
 * who does that.
 */
#pragma once

#include "base/units.h"
#include "pdu/fleet/broker.h"

/* Its texts are borrowed. */
struct logged_action {
    const char *author; /* with `number`, its id: a replica's name, or one made for the run */
    uint64_t number;
    uint64_t token;   /* of the author's lease; 0 where it has none */
    const char *what; /* one line */
};

enum outcome {
    OUTCOME_NONE,    /* nobody has claimed it, or the servers could not say */
    OUTCOME_UNKNOWN, /* it has been claimed, and may be under way, done, or never begun */
    OUTCOME_SUCCESS,
    OUTCOME_FAILURE,
    OUTCOME_FENCED,  /* its author has been replaced; nothing was written */
    OUTCOME_OTHER,   /* that id has been used for something else */
    OUTCOME_CLAIMED, /* by the caller, who carries it out and settles it */
    OUTCOMES
};

struct action_result {
    enum outcome outcome;
    struct error reason;   /* for a failure */
    struct label claimant; /* while there is no outcome */
    uint64_t revision;
};

extern const char *const outcome_names[OUTCOMES];

/* A name that nobody else has. */
struct label action_log_new_name(void);

/* These try for as long as a cluster may take to choose a leader, or until an interrupt. */
struct action_result action_log_read(struct broker *broker, const struct logged_action *action);
/* Where another was first, it gives what action_log_read() would. */
struct action_result action_log_claim(struct broker *broker, const struct logged_action *action);
/* Writes the outcome and reason of what was claimed. If that fails, it stays unknown. */
void action_log_settle(struct broker *broker, const struct logged_action *action,
                       const struct action_result *result);
