/* Dates as people read them: in the zone that TZ names. */
#pragma once

#include "base/buffer.h"
#include "pdu/lang/vm/scale.h"

struct value date_from_ns(const struct scale *scale, uint64_t utc_ns);
/* From such as "2026-12-31 09:01"; or none. */
struct value date_spelled(const struct scale *scale, const char *text);

/* As print shows it. */
struct label date_label(const struct scale *scale, struct value date);
/* As strftime(); and %N, %3N and so on are digits of the second's fraction. */
bool date_format(struct buffer *out, const struct scale *scale, struct value date,
                 const char *pattern, struct error *err);
/* Such as its hour. */
bool date_field(const struct scale *scale, struct value date, const char *name, struct value *out,
                struct error *err);
/* How far the local clock is ahead of UTC then, in grains. */
i128 date_offset(const struct scale *scale, struct value date);
