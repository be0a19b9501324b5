/* From a time in the display that is shown, to the waveform there. */
#pragma once

#include "frames/screen.h"

/* Of that display. Its reading is NULL where there is none. */
struct picture ways_in_picture(struct screen *screen);
/* A history's interval: of the lane whose peak stands highest above its mean. */
uint64_t ways_in_peak(const struct reading *reading);

/* To what is selected, or else to the worst or the latest; or to a bus's first error. */
void ways_in_follow(struct screen *screen, bool to_error);
void ways_in_follow_timing(struct screen *screen);
/* To a time that the picture shows. */
void ways_in_visit(struct screen *screen, struct time_range ticks);
