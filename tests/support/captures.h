/* Checks of what pdu makes of a small capture. Results are
 * "signal,unit,start,length,covered,active,pulses". */
#pragma once

#include "tests/support/shell.h"

struct capture_case {
    const char *text;      /* written to the file "x"; NULL leaves that as it is */
    const char *arguments; /* after "pdu activity x" */
    const char *rows;      /* the results, with a space after each; NULL if it must be refused */
    const char *message;   /* a part of the notes or the error; NULL if there must be none */
};

void captures_check(const struct capture_case *cases, size_t count);

#define CHECK_CAPTURES(...)                                 \
    do {                                                    \
        const struct capture_case list[] = { __VA_ARGS__ }; \
        captures_check(list, COUNT_OF(list));               \
    } while (0)
