/* Runs a model: jobs follow their routes, and the agenda says who goes next. */
#pragma once

#include "dcu/sources/sim/model.h"
#include "dcu/stream/chunk_writer.h"

/* Until the chunk writer is stopped or time reaches SIM_HORIZON. Fails if the model runs away. */
bool simulation_run(struct sim_model *model, uint64_t seed, struct chunk_writer *out,
                    struct error *err);
