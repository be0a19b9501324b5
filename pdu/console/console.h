/* The console: one poll loop over the keys and the link. */
#pragma once

#include "pdu/options/options.h"

/* Returns when the operator quits, with the terminal as it was. */
bool console_run(const struct invocation *call, const char *source, struct error *err);
/* The same for pdu wave: it starts on the waveform that the call's words ask for. */
bool console_run_wave(const struct invocation *call, const char *source, struct error *err);
