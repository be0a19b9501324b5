/* A program's actions on a fleet, each of which goes through the ledger of actions. */
#pragma once

#include "pdu/lang/vm/builtin.h"

/* These three built-ins, where the source is a fleet: the first argument is NODE/NAME. */
bool remote_call(struct call *call);
bool remote_set(struct call *call, bool high);
bool remote_set_level(struct call *call, const char *level);

/*
 * For exec, which a replica does itself. This gives true if the command is to be run, as it always
 * is outside a replica; else `*sound` and the call's result are what exec gives.
 */
bool remote_claim(struct call *call, bool *ok);
void remote_settle(struct call *call, bool success);
