/* What an origin without wires has kept of its waveform, for a viewer to answer from. */
#pragma once

#include "isa/wave_log.h"
#include "signals-lib/plan.h"

struct kept_row {
    struct column column;
    struct wave_log *log; /* of the form wave_form_of(&column); absent where nothing was kept */
};

/* The viewer takes all of it over, also after a failure. */
struct kept_waves {
    ARRAY(struct kept_row) rows;
    struct time_range extent; /* of the run */
};
