/* One line of gpiomon's output, in the default form of libgpiod 1 or 2. */
#pragma once

#include "base/base.h"

struct gpiomon_line {
    uint64_t time_ns;
    bool utc; /* and not a clock that started at boot, or local time */
    bool rising;
    const char *key;    /* all that it says of the GPIO line */
    const char *name;   /* the line's, or else its number; the end of `key` */
    const char *number; /* within `key`, where it has a name too; else NULL */
    bool closed;        /* by a bracket or a quote, so that none of it can be missing */
};

/* Cuts up `text`, which has no line end. */
bool gpiomon_line_parse(char *text, struct gpiomon_line *out);
/* An empty line, or what --banner prints. */
bool gpiomon_line_is_idle(const char *text);
