/* Compression around a capture: gzip by our own inflation, and the others through libarchive. */
#pragma once

#include "dcu/sources/io/input.h"

/* Whether these first bytes are too few to tell. */
bool compression_is_in_doubt(const struct buffer *head);
bool compression_is_around(const struct buffer *head);
/* Puts a layer over `*input`, whose bytes ahead show it to be compressed, that takes that off. */
bool compression_take_off(struct input **input, struct error *err);
