#include "base/libzip.h"

#ifndef LIBZIP_FILE /* the Makefile gives it its version */
#define LIBZIP_FILE "libzip.so"
#endif

struct libzip libzip;

bool libzip_load(struct error *err)
{
    static const char *const names[] = { LIBZIP_FUNCTIONS(LOADER_NAME) NULL };

    return loader_load(LIBZIP_FILE, names, &libzip, err);
}
