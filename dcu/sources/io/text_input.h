/* A layer of input that gives text as UTF-8. */
#pragma once

#include "base/encoding.h"
#include "dcu/sources/io/input.h"

/*
 * An encoding that is unknown is told at the first line that is not ASCII, however late that
 * comes. Until then, and for UTF-8, the bytes pass straight through. Closes `below` too.
 */
struct input *text_input(struct input *below, enum encoding encoding);
