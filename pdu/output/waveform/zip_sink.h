/*
 * A new zip archive in a file that is open already. Given a name, libzip would make a temporary
 * file of its own, and start OpenSSL to name it, which crashes where memory is short.
 */
#pragma once

#include <stdio.h>

#include "base/libzip.h"

struct zip_sink {
    FILE *file; /* empty at first */
    zip_error_t failure;
};

/* It borrows the sink, and leaves the file open. NULL sets errno. */
zip_t *zip_sink_open(struct zip_sink *sink);
