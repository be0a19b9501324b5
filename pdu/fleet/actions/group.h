/* Acting on a fleet: on one node's actuator or output, or on some of all that a pattern matches. */
#pragma once

#include "pdu/fleet/actions/action_client.h"
#include "pdu/fleet/view/fleet.h"

/* All of it is borrowed. */
struct action_request {
    const char *verb; /* call or set */
    const char *name; /* NODE/NAME, or a pattern of what the live nodes offer */
    word_list values;
    size_t count; /* of members that are to act; 0 is all */
    /*
     * Names of nodes or of signals, the first choice first. A signal's stands for the actuators of
     * its own program, whose names differ only after the last dot, and failing those, of its node.
     */
    word_list preferences;
};

bool group_check_name(const char *name, struct error *err);
/*
 * Success if as many acted as were asked for, and otherwise failure; or else fenced. A member that
 * fails is passed over, with a note. One whose outcome is unknown still uses up its part of the
 * count, so that never too many act.
 */
enum outcome group_act(struct action_client *client, const struct fleet *fleet,
                       const struct action_request *request);
/* Sets the information level of NODE/PROBES, on every live node that matches. */
bool group_set_level(const struct fleet *fleet, const char *probes, const char *level,
                     struct error *err);
