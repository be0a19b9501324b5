/*
 * What `sigrok-cli -O binary` writes: bare samples, but with lines of text before and between
 * them, such as "META samplerate: 1000000" and "FRAME-BEGIN".
 */
#pragma once

#include "dcu/sources/io/input.h"

/*
 * If the start of `*input` has such a line, puts a layer over it that gives only the samples, and
 * sets `*rate` to the one stated ahead of them, if any. The caller closes `*input` in any case.
 */
bool sigrok_stream_open(struct input **input, struct ratio *rate, struct error *err);
/* Fails if the samples hold an analog channel's text, as in "A0: 1.5 V DC". */
bool sigrok_stream_check(const char *name, const uint8_t *samples, size_t size, struct error *err);
