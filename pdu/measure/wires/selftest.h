/* The self-test: the test module's pattern goes through the link and one part at a time. */
#pragma once

#include "frames/diagnosis.h"
#include "pdu/measure/origin.h"

/* How to start a DCU for the test, where it needs its own. All zeros is a child. */
struct tester {
    const char *via;
    const struct notes *trace;
    struct master *own;
};

/* Forgets the findings. `broken` is the part to inject a fault into, or PART_NONE. */
void selftest_begin(struct diagnosis *diagnosis, enum part broken);
/*
 * Tests the next part, on a free channel of the DCU behind `origin`, if there is one that will do.
 * False only where the test could not be run at all.
 */
bool selftest_step(struct diagnosis *diagnosis, struct tester *tester, const struct origin *origin,
                   uint8_t channel, struct error *err);
void tester_free(struct tester *tester);
/* For a part's name as the operator typed it. */
bool selftest_parse_part(const char *name, enum part *out, struct error *err);
