/* Takes the changes of one row of a waveform from its planes to its log. */
#pragma once

#include "dcu/engine/units/unit.h"
#include "isa/wave_log.h"

struct wave_planes {
    enum wave_form form;
    const struct trace *strobe;
    const struct trace *const *bits; /* the most significant first */
    size_t width;
};

/* If it is `fresh`, its state at the span's start comes first. Of a bus, that is all there is. */
void wave_planes_log(const struct wave_planes *planes, const struct span *span, bool fresh,
                     const struct kernels *kernels, struct wave_log *log);
