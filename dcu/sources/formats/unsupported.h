/* Formats that cannot be read, but are known well enough to say which export can. */
#pragma once

#include <zip.h>

#include "base/error.h"

/* Both are true, and fill in `err`, if they know the format. */
bool unsupported_explain(const char *name, const char *head, size_t size, struct error *err);
bool unsupported_explain_zip(const char *name, zip_t *archive, struct error *err);
