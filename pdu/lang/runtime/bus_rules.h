/* `on BUS do`: a rule that runs as each transfer is done, and has its record in `transfer`. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/runtime/active_rules.h"

/* Whether the value is a bus, and not one of its fields. */
bool bus_rules_concern(const struct runtime *runtime, struct value value);
/* In the body of such a rule, `transfer` has been taken for a signal's name. This mends that. */
void bus_rules_bind(struct syntax *body);
/* Gives the rule its watch and its queue. */
bool bus_rules_set_up(struct runtime *runtime, struct active_rule *active, struct value bus,
                      bool stops, struct error *err);
/* Moves on to a transfer that is done now. One that began before the rule came into force is none.
 */
bool bus_rules_take_next(const struct runtime *runtime, struct active_rule *active);
