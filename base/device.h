/* What to tell someone whose device would not open. */
#pragma once

#include "base/error.h"

/* Names the device, the cause that the errno value `number` stands for, and the remedy. */
void device_explain(const char *path, int number, struct error *err);
