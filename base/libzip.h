/* libzip, which is loaded on demand. */
#pragma once

#include <zip.h>

#include "base/loader.h"

/* clang-format off */
#define LIBZIP_FUNCTIONS(X) \
    X(zip_close) X(zip_discard) X(zip_error_fini) X(zip_error_init_with_code) X(zip_error_set) \
    X(zip_error_strerror) X(zip_error_to_data) X(zip_fclose) X(zip_fdopen) X(zip_file_add) \
    X(zip_file_strerror) X(zip_fopen_index) X(zip_fread) X(zip_name_locate) \
    X(zip_open_from_source) X(zip_set_file_compression) X(zip_source_buffer) X(zip_source_free) \
    X(zip_source_function) X(zip_source_function_create) X(zip_source_seek_compute_offset) \
    X(zip_stat_index) X(zip_stat_init) X(zip_strerror)
/* clang-format on */

extern struct libzip {
    LIBZIP_FUNCTIONS(LOADER_POINTER)
} libzip;

bool libzip_load(struct error *err);
