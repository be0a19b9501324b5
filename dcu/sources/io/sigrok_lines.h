/*
 * The text in the output of "sigrok-cli -O binary". For a packet that is not samples it writes a
 * line among them, with no mark: "META samplerate: 1000000", "FRAME-BEGIN" or "FRAME-END".
 */
#pragma once

#include "base/ratio.h"

#define SIGROK_FRAME_LINE "FRAME-BEGIN\n"

enum sigrok_match { SIGROK_MATCH_NONE, SIGROK_MATCH_SO_FAR, SIGROK_MATCH_LINE };

/* Whether the bytes start with a line. */
enum sigrok_match sigrok_line_match(const uint8_t *at, const uint8_t *end);
/* The first place that matches at least so well, or `size`. */
size_t sigrok_line_find(const uint8_t *bytes, size_t size, enum sigrok_match least);
/* Whether a whole line, of that size, states a rate. */
bool sigrok_line_rate(const uint8_t *line, size_t size, struct ratio *out);
/* Whether the bytes hold an analog channel's text, as in "A0: 1.5 V DC". */
bool sigrok_lines_have_analog(const uint8_t *bytes, size_t size);
