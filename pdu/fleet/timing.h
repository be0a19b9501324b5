/* The times on which publishers and viewers agree. docs/fleet.md states each of them. */
#pragma once

#include "base/clock.h"

/* A node says something at least this often, */
#define FLEET_GREETING_NS NS_PER_S
/* and is stale once it has not for this long. */
#define FLEET_STALE_NS (3 * NS_PER_S)
/* After this long as stale it has departed, and viewers free what they had of it. */
#define FLEET_DEPARTED_NS (3600 * NS_PER_S)
/* After this long they also forget its name, and what would tell a gap or a repeat if it came back.
 */
#define FLEET_FORGOTTEN_NS (24 * FLEET_DEPARTED_NS)
/* It describes its displays, and sends whole results under --changes, at least this often. */
#define FLEET_WHOLE_NS (5 * NS_PER_S)
/* Results are waited for this long after their interval's end; later ones count when they come. */
#define FLEET_GRACE_NS (300 * NS_PER_MS)
/* Those that are later than this come from a spool, and say nothing of the present. */
#define FLEET_LATE_NS (2 * NS_PER_S)
/* Viewers see to it that the log is never quiet for this long, unless the servers are away. */
#define FLEET_OUTAGE_NS (2 * NS_PER_S)
