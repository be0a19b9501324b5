/* The self-test's findings, for the Diagnostics frame and for pdu diagnose. */
#pragma once

#include "isa/selftest.h"

enum finding { FINDING_UNTESTED, FINDING_PASS, FINDING_FAIL };

struct diagnosis {
    enum part broken; /* on purpose */
    enum part next;   /* to be tested; PART_NONE while no test is under way */
    enum finding findings[PARTS];
    char details[PARTS][120];
};

extern const char *const part_names[PARTS];

/* PARTS where no part has that name. */
enum part part_find(const char *name);
