/* An entry as it is stored: a row of the table `entries`. */
#pragma once

#include "pdu/diskette/diskette.h"

struct slot {
    uint64_t tick;
    enum entry_kind kind;
    uint64_t display; /* from 1; 0 for all but records */
    uint64_t start, length, covered;
    const char *body;
};
