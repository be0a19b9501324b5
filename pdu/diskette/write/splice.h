/* Joins a source that has started again to the time axis of the diskette that it continues. */
#pragma once

#include "pdu/diskette/volume/volume.h"

/* That the diskette at `path` was made from this source, with the same ticks. */
bool splice_check(const char *path, const struct header *header, const char *source,
                  const struct source_info *info, struct error *err);
/* Where on the diskette the source's `tick` belongs, which is now; never before its last tick. */
uint64_t splice_place(const struct header *header, const struct source_info *info, uint64_t tick,
                      uint64_t now_ns);
