/* The ways to a DCU: a child of our own, one that a command starts elsewhere, or a shared one. */
#pragma once

#include "pdu/client/master.h"

/*
 * A link to the DCU that can open `source`. `via` is the command of --via, and may be NULL, as may
 * `trace`. It does not wait for the DCU's answer, so a fault may also come from the first request.
 */
struct master *connect_master(const char *source, const char *via, const struct notes *trace,
                              struct error *err);
/* The PATH of "dcu:PATH"; NULL for any other source. */
const char *connect_shared_path(const char *source);
