/* Has the DCU run a hand-written sequence of instructions, and lists its records. */
#pragma once

#include "pdu/measure/origin.h"
#include "pdu/output/output.h"

/* The origin has wires, and is good for nothing else afterwards. `path` is for messages. */
bool sequence_run(struct origin *origin, const char *path, const char *text, struct output *output,
                  struct error *err);
