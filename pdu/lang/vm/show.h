/* Values as text. */
#pragma once

#include "base/buffer.h"
#include "pdu/lang/vm/scale.h"

/* Adds it as print would. It fails only on lists or text beyond the limits. */
bool show_value(struct buffer *out, struct value value, const struct scale *scale,
                struct error *err);
/* Makes a string of the text, and frees the buffer either way. */
bool show_finish(struct buffer *text, bool ok, struct value *out, struct error *err);
