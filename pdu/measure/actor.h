/*
 * One who acts on what is measured: on a DCU's own source, or on a fleet's nodes. There, each
 * action goes through the action log, and one of several replicas acts only while it holds their
 * lease.
 */
#pragma once

#include "pdu/fleet/actions/group.h"
#include "pdu/measure/origin.h"

enum acted {
    ACTED_WELL,
    ACTED_BADLY,   /* a note has said why */
    ACTED_PENDING, /* wait for the origin, and ask the same again */
    ACTED_FENCED,  /* another replica has taken over */
    ACTED_UNFIT,   /* it cannot be asked for just now, and the error says why */
    ACTED_FAULT,
};

struct actor;

struct actor *actor_new(const struct notes *notes);
void actor_free(struct actor *actor);
/* Before it acts. The origin is borrowed. */
void actor_attach(struct actor *actor, struct origin *origin);

/* Calls an actuator, or sets an output. */
enum acted actor_act(struct actor *actor, const struct action_request *request, struct error *err);
/* Gives up on an action that is pending. */
void actor_cancel(struct actor *actor);
/* Whether an action is under way on the DCU, which any other request would break off. */
bool actor_is_calling(const struct actor *actor);
/* For what the caller does itself, at most once: it does so if this is pending, and settles. */
enum acted actor_claim(struct actor *actor, const word_list *words);
void actor_settle(struct actor *actor, const word_list *words, bool success);

/* `probes` is a name or a pattern, and `level` one of LEVEL_NAMES. Some probe must be meant. */
enum acted actor_set_level(struct origin *origin, const char *probes, const char *level,
                           struct error *err);
bool actor_check_level(const char *level, struct error *err);

/* Replicas. Without a lease, an actor may always act, and keeps nothing. */

struct takeover {
    struct buffer state; /* that the last holder kept; the caller frees it */
    uint64_t now_ns;     /* by the servers' clock */
    uint64_t outage_ns;  /* for which they were away while it stood by */
    size_t state_limit;  /* in bytes */
};

/* Stands by at the fleet of that address, for as long as that takes. `name` is borrowed. */
bool actor_take_lease(struct actor *actor, const char *address, const char *name,
                      struct takeover *out, struct error *err);
/* Its next action follows on that one; with `afresh`, on all that the log has under its name. */
bool actor_number_from(struct actor *actor, uint64_t last, bool afresh, struct error *err);
uint64_t actor_last_number(const struct actor *actor);
/* What a successor starts from. */
void actor_keep(struct actor *actor, const char *state);
/* Waits until the lease is sure to be held. False if it is lost, or at an interrupt. */
bool actor_may_act(struct actor *actor);
bool actor_is_deposed(struct actor *actor);
