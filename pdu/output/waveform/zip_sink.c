#include "pdu/output/waveform/zip_sink.h"

#include <errno.h>

#include "base/base.h"

static zip_int64_t checked(struct zip_sink *sink, zip_int64_t result)
{
    if (result < 0)
        libzip.zip_error_set(&sink->failure, ZIP_ER_WRITE, errno);
    return result;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    struct zip_sink *sink = context;
    const zip_source_args_seek_t *seek = data;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: /* so there is no archive to read first */
        libzip.zip_error_set(&sink->failure, ZIP_ER_READ, ENOENT);
        return -1;
    case ZIP_SOURCE_WRITE:
        return checked(sink, fwrite(data, 1, size, sink->file) == size ? (zip_int64_t)size : -1);
    case ZIP_SOURCE_SEEK_WRITE:
        return checked(sink, fseeko(sink->file, seek->offset, seek->whence));
    case ZIP_SOURCE_TELL_WRITE:
        return checked(sink, ftello(sink->file));
    case ZIP_SOURCE_ERROR:
        return libzip.zip_error_to_data(&sink->failure, data, size);
    default:
        return 0;
    }
}

zip_t *zip_sink_open(struct zip_sink *sink)
{
    zip_source_t *source = libzip.zip_source_function_create(serve, sink, NULL);
    zip_t *archive = source ? libzip.zip_open_from_source(source, ZIP_CREATE, NULL) : NULL;

    if (!archive) {
        libzip.zip_source_free(source);
        errno = ENOMEM;
    }
    return archive;
}
