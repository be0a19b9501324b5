/* The rows of waveform that a diskette has kept, put together for a viewer. */
#pragma once

#include "pdu/diskette/diskette.h"
#include "pdu/measure/origin.h"
#include "pdu/measure/waves/kept_waves.h"

/* As an origin_class's load_waves. `moments` are the diskette's. */
bool kept_rows_load(struct origin *origin, struct diskette *diskette,
                    const kept_moment_list *moments, const struct display *rows,
                    struct kept_waves *out, struct error *err);
