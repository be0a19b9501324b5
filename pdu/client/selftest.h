/* The self-test: the test module's pattern goes through the link and one part at a time. */
#pragma once

#include "frames/diagnosis.h"
#include "pdu/client/master.h"

/* Forgets the findings. `broken` is the part to inject a fault into, or PART_NONE. */
void selftest_begin(struct diagnosis *diagnosis, enum part broken);
/* Tests the next part, on a free channel. False only where the test could not be run at all. */
bool selftest_step(struct diagnosis *diagnosis, struct master *master, uint8_t channel,
                   struct error *err);
/* For a part's name as the operator typed it. */
bool selftest_parse_part(const char *name, enum part *out, struct error *err);
