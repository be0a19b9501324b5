#include "dcu/sources/io/presence.h"

#include "base/date.h"

const char presence_gap[] = "the device was unplugged";

void presence_lost(struct chunk_writer *out, const char *device, const char *why)
{
    chunk_writer_note(out, "%s has gone (%s) at %s; measuring goes on when it is back", device, why,
                      date_utc(clock_wall_ns(), 0).text);
}

void presence_regained(struct chunk_writer *out, const char *device)
{
    chunk_writer_note(out, "%s is back at %s", device, date_utc(clock_wall_ns(), 0).text);
}
