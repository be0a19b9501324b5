/* Calendar time, as nanoseconds since 1970 in UTC. 0 means that it is not known. */
#pragma once

#include "base/timebase.h"

/*
 * When `tick` is, given when tick 0 was: date_of_tick(info->utc_ns, &info->timebase, tick). It is 0
 * where the source does not say, where time counts in cycles, and past the year 2554.
 */
uint64_t date_of_tick(uint64_t start_utc_ns, const struct timebase *base, uint64_t tick);

/* These cut the fraction of the second to `digits`, from 0 to 9, and are empty for 0. */

/* For programs to read: "2026-12-31T09:01:41.250Z". */
struct label date_iso(uint64_t utc_ns, int digits);
/* For what is kept, or may be read elsewhere: "2026-12-31 09:01:41 UTC". */
struct label date_utc(uint64_t utc_ns, int digits);
/* For whoever watches, by TZ: "2026-12-31 10:01:41 CET". The time of day is at DATE_TIME_AT. */
struct label date_local(uint64_t utc_ns, int digits);

enum { DATE_TIME_AT = sizeof "2026-12-31" };
