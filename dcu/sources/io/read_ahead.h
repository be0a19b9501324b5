/*
 * Reads an input in a thread of its own, a little ahead. So unpacking it overlaps with parsing, and
 * whether more has come can be told without reading, however the input itself waits.
 */
#pragma once

#include "dcu/sources/io/input.h"

/* Puts such a layer over `*input`, which the caller closes in any case. */
bool read_ahead_start(struct input **input, struct error *err);
