/* What a setup form's list offers besides the catalogue: buses, their fields, and inverses. */
#pragma once

#include "frames/screen.h"

/* Adds the buses that the overview has found; or for `words`, their fields and the library's. */
void setup_list_add_buses(struct choices *choices, const struct screen *screen, bool words);
/* Adds the fields by which the transfers of `signal` can be told apart, if it is a bus. */
void setup_list_add_keys(struct choices *choices, const struct scope *scope, const char *signal);
/* What is high while `signal` is low, and so rises as that falls. The caller frees it. */
char *setup_list_inverse(const struct scope *scope, const char *signal);
