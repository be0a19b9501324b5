/* What the words of pdu wave say, on the command line and at the prompt. */
#pragma once

#include "frames/wave/wave_pane.h"
#include "pdu/options/options.h"

/* A bit for each option of displays that it takes. */
#define OPTIONS_OF_WAVE \
    (UINT64_C(1) << DISPLAY_TRIGGER | UINT64_C(1) << DISPLAY_NAMES | UINT64_C(1) << DISPLAY_ELF)

struct wave_aim options_wave_aim(const struct invocation *call);
/* The arguments from `first` on, with their names. Free `out` in either case. */
bool options_wave_rows(const struct invocation *call, size_t first, struct display *out,
                       struct error *err);
