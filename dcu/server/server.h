/* The DCU's main loop. */
#pragma once

#include "base/error.h"

/* Serves the master on the other side of these descriptors until it has gone, and closes them. */
bool server_run(int in, int out, struct error *err);
