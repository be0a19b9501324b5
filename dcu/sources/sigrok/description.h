/* What "sigrok-cli --show" says of a device. */
#pragma once

#include "isa/sigrok_cli.h"

struct sigrok_description {
    struct sigrok_model model;
    word_list logic;       /* the channels that are not analog, as far as it tells */
    ARRAY(uint64_t) rates; /* none where it takes any within a range */
    bool is_analyzer, is_demo;
    bool streams;
    bool streams_if_told; /* continuous=on must be set */
    bool counts;          /* it can stop after a number of samples, */
    uint64_t samples_max; /* of which it holds this many; 0 if it does not say */
};

/* It cuts the text up. False where that names no device; free it in any case. */
bool sigrok_description_parse(char *text, struct sigrok_description *out);
void sigrok_description_free(struct sigrok_description *description);

/* The highest rate up to `most` that it lists, or else a round one. 0 where there is none. */
uint64_t sigrok_rate_up_to(const struct sigrok_description *description, uint64_t most);
