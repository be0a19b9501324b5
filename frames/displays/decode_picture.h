/* What the decode display's frame must know of its picture. */
#pragma once

#include "frames/displays/transfer_listing.h"
#include "frames/picture.h"

/* When each line of its listing was, oldest first. Free the items. */
time_range_list decode_line_times(const struct picture *picture);
