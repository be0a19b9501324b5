/* What a VCD's header leaves open, and only its first changes tell. */
#pragma once

#include "dcu/sources/formats/vcd_header.h"

/*
 * Looks ahead from the end of the header, and takes no token. It sets the header's
 * `ticks_per_unit`, and finds which strings are booleans.
 */
bool vcd_preview(struct vcd_header *header, struct tokens *tokens, struct error *err);
