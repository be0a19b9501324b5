/* The KEY=VALUE items in the address of a device. */
#pragma once

#include "base/error.h"

/* A key and the form of its value: a word in capitals, or choices with bars between them. */
struct setting {
    const char *key, *form;
};

/*
 * Finds the key of `item` among the `count` settings, and checks its value if there are choices.
 * `*value` points into `item`.
 */
bool settings_find(const struct setting *settings, size_t count, const char *item, size_t *index,
                   const char **value, struct error *err);
/* A TIME from `least_ns` to `most_ns`, rounded up. The caller adds the place to the message. */
bool settings_parse_ns(const char *text, uint64_t least_ns, uint64_t most_ns, uint64_t *out,
                       struct error *err);
