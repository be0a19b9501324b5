/* Runs a command that may have gates: their messages, their exit status, and --junit. */
#pragma once

#include "pdu/commands/command.h"

typedef enum verdict gated_function(const struct command *command, struct invocation *call,
                                    struct error *err);

/* `run` finds the gates in the call. Its own verdict says only whether the work was done. */
enum verdict gated_run(const struct command *command, struct invocation *call, gated_function *run,
                       struct error *err);
