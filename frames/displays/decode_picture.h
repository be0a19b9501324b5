/* What the decode display's frame must know of its picture. */
#pragma once

#include "frames/displays/transfer_listing.h"
#include "frames/picture.h"

/* When each line of its listing was, oldest first. Free the items. */
time_range_list decode_line_times(const struct picture *picture);
/* When the timing with the gravest verdict was at its worst. False if none was judged. */
bool decode_worst_timing(const struct picture *picture, uint64_t *tick);
