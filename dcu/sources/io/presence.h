/* Notes that a device has gone or is back. They are dated, since they may be read late. */
#pragma once

#include "dcu/stream/chunk_writer.h"

/* How often a driver looks for a device that has gone. */
#define PRESENCE_RETRY_NS (250 * NS_PER_MS)

/* The reason for the gap in between. */
extern const char presence_gap[];

void presence_lost(struct chunk_writer *out, const char *device, const char *why);
void presence_regained(struct chunk_writer *out, const char *device);
