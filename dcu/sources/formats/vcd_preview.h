/* What a VCD's header leaves open, and only its first changes tell. */
#pragma once

#include "dcu/sources/formats/vcd_header.h"

/*
 * Looks ahead from the end of the header, and takes no token. It sets the header's
 * `ticks_per_unit`, and finds which strings are booleans.
 */
bool vcd_preview(struct vcd_header *header, struct tokens *tokens, struct error *err);
/* Once the strings are declared: names the values that it sees, so that a pipe starts with some. */
void vcd_preview_texts(struct vcd_header *header, const struct tokens *tokens);
