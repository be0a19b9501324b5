#include "dcu/sources/io/compression.h"

#include <archive.h>
#include <errno.h>
#include <string.h>

#include "base/loader.h"
#include "base/memory.h"
#include "dcu/sources/io/inflate.h"
#include "dcu/sources/io/read_ahead.h"

#ifndef LIBARCHIVE_FILE /* the Makefile gives it its version */
#define LIBARCHIVE_FILE "libarchive.so"
#endif

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
    X(archive_error_string) X(archive_filter_bytes) X(archive_read_data) X(archive_read_free) \
    X(archive_read_new) X(archive_read_next_header) X(archive_read_open) \
    X(archive_read_support_filter_by_code) X(archive_read_support_format_empty) \
    X(archive_read_support_format_raw)
/* clang-format on */

static struct {
    LIBARCHIVE_FUNCTIONS(LOADER_POINTER)
} libarchive;

/* In a sign, '?' is any byte. pzstd starts with a frame that is to be skipped. */
static const struct compression {
    const char *name, *sign;
    int filter;
} compressions[] = {
    { "gzip", "\x1f\x8b\x08", ARCHIVE_FILTER_GZIP },
    { "xz", "\3757zXZ", ARCHIVE_FILTER_XZ },
    { "zstd", "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD },
    { "zstd", "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD },
    { "bzip2", "BZh?1AY&SY", ARCHIVE_FILTER_BZIP2 },
};

struct decompression {
    struct input input;
    const char *kind;
    struct archive *archive;
    struct error *err;
    bool opened, has_given, finished;
    bool ended, failed; /* the input below has */
    uint64_t taken;     /* from that */
    uint8_t packed[1 << 16];
};

/* The first whose sign is there, as far as the head goes. */
static const struct compression *match(const struct buffer *head)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        const char *sign = compressions[i].sign;
        size_t at = 0;

        while (at < head->size && sign[at] &&
               (sign[at] == '?' || (uint8_t)sign[at] == head->bytes[at]))
            at++;
        if (at == head->size || !sign[at])
            return &compressions[i];
    }
    return NULL;
}

bool compression_is_in_doubt(const struct buffer *head)
{
    return match(head) && !compression_is_around(head);
}

bool compression_is_around(const struct buffer *head)
{
    const struct compression *compression = match(head);

    return compression && head->size >= strlen(compression->sign);
}

static la_ssize_t supply(struct archive *archive, void *context, const void **bytes)
{
    struct decompression *self = context;
    ssize_t count = input_read(self->input.below, self->packed, sizeof self->packed, self->err);

    (void)archive;
    *bytes = self->packed;
    self->ended = count == 0;
    self->failed = count < 0;
    self->taken += (uint64_t)MAX(count, 0);
    return count;
}

/* The result is as for archive_read_data(). */
static ssize_t unpack(struct decompression *self, uint8_t *bytes, size_t size)
{
    if (!self->opened) {
        struct archive_entry *entry = NULL;
        int result = libarchive.archive_read_open(self->archive, self, NULL, supply, NULL);

        self->opened = true;
        if (result == ARCHIVE_OK)
            result = libarchive.archive_read_next_header(self->archive, &entry);
        if (result != ARCHIVE_OK)
            return result == ARCHIVE_EOF ? 0 : -1;
    }
    return libarchive.archive_read_data(self->archive, bytes, size);
}

/* Each kind is named as its tool is. */
static void explain_failure(const struct decompression *self, struct error *err)
{
    const char *name = self->input.name;
    const char *cause = libarchive.archive_error_string(self->archive);

    if (self->ended)
        error_set(err,
                  "%s is cut short within its compressed data, before a whole block; copy it "
                  "again, or pipe in what \"%s -dc\" can save of it",
                  name, self->kind);
    else
        error_set(err, "%s: its %s data cannot be unpacked (%s); copy or compress it again%s", name,
                  self->kind, cause,
                  strcmp(self->kind, "zstd") == 0 && !self->has_given
                      ? ", or if that was with --long, pipe it through \"zstd -dc --long=31\""
                      : "");
}

static ssize_t read_decompressed(struct input *input, uint8_t *bytes, size_t size,
                                 struct error *err)
{
    struct decompression *self = (struct decompression *)input;

    self->err = err;

    ssize_t count = self->finished ? 0 : unpack(self, bytes, size);

    self->has_given |= count > 0;
    if (count > 0 || self->finished)
        return count;
    if (self->failed)
        return -1;
    if (count < 0 && !(self->ended && self->has_given)) {
        explain_failure(self, err);
        return -1;
    }
    /* libarchive says nothing where the start of a further bzip2 stream is cut or damaged. */
    if (count < 0 || (uint64_t)libarchive.archive_filter_bytes(self->archive, -1) < self->taken)
        chunk_writer_cut(input->out, "%s is cut short within its compressed data", input->name);
    self->finished = true;
    return 0;
}

static void close_decompression(struct input *input)
{
    libarchive.archive_read_free(((struct decompression *)input)->archive);
}

static bool add_libarchive(struct input **input, const struct compression *compression,
                           struct error *err)
{
    static const char *const names[] = { LIBARCHIVE_FUNCTIONS(LOADER_NAME) NULL };

    if (!loader_load(LIBARCHIVE_FILE, names, &libarchive, err))
        return FAIL_AT(err, "%s is compressed with %s", (*input)->name, compression->name);

    struct decompression *self = NEW(struct decompression);

    self->input = input_layer(*input, read_decompressed, close_decompression);
    self->kind = compression->name;
    self->archive = libarchive.archive_read_new();
    *input = &self->input;
    if (!self->archive)
        return FAIL(err, "%s: cannot unpack it: %s", self->input.name, strerror(ENOMEM));
    libarchive.archive_read_support_filter_by_code(self->archive, compression->filter);
    libarchive.archive_read_support_format_raw(self->archive);
    libarchive.archive_read_support_format_empty(self->archive);
    return true;
}

bool compression_take_off(struct input **input, struct error *err)
{
    const struct compression *compression = match(&(*input)->ahead);

    if (compression->filter == ARCHIVE_FILTER_GZIP)
        *input = inflate_input(*input, true);
    else if (!add_libarchive(input, compression, err))
        return false;
    return read_ahead_start(input, err);
}
