/* What a master can have a program do: tell more or less, and run an actuator. */
#pragma once

#include "dcu/sources/soft/process.h"

/* `process` and `tap` are NULL if the order's probe has gone. */
enum outcome orders_obey(struct process *process, const struct tap *tap, struct order *order,
                         struct error *err);
