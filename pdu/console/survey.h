/* A short first look at a file, to choose an interval and displays that suit it. */
#pragma once

#include "pdu/feed.h"

struct survey {
    uint64_t length; /* TICK_NEVER where it is not known */
    bool estimated;
    word_list lively; /* those of the first probes that were seen to rise */
};

/* Opens the source again on `channel`, and reads for a fraction of a second. */
struct survey survey_take(const struct feed *feed, const struct feed_source *source,
                          uint8_t channel);
