/* libzip finds the members, but their deflate streams go to our own, faster, inflation. */
#include "dcu/sources/io/zip/zip_member.h"

#include <zlib.h>

#include "base/memory.h"
#include "dcu/sources/io/inflate.h"
#include "dcu/sources/io/run_inflate.h"

struct stored {
    struct input input;
    zip_file_t *file;
};

struct checked {
    struct input input;
    zip_stat_t stated;
    uint64_t size;
    uint32_t crc;
};

static ssize_t read_stored(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    zip_file_t *file = ((struct stored *)input)->file;
    ssize_t count = libzip.zip_fread(file, bytes, size);

    if (count < 0)
        error_set(err, "%s is damaged (%s); " ZIP_REMEDY, input->name,
                  libzip.zip_file_strerror(file));
    return count;
}

static void close_stored(struct input *input)
{
    libzip.zip_fclose(((struct stored *)input)->file);
}

static ssize_t read_checked(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct checked *self = (struct checked *)input;
    ssize_t count = input_read(self->input.below, bytes, size, err);

    if (count < 0)
        return count;
    self->size += (uint64_t)count;
    self->crc = inflate_crc(self->crc, bytes, (size_t)count);
    if ((count == 0 || self->size >= self->stated.size) &&
        (self->size != self->stated.size || self->crc != self->stated.crc)) {
        error_set(err, "%s is damaged: \"%.100s\" in it fails its checksum; " ZIP_REMEDY,
                  input->name, self->stated.name);
        return -1;
    }
    return count;
}

/* The CRC of twice as many periods follows from that of so many, so it takes no pass over them. */
static uint32_t add_run_to_crc(uint32_t crc, const struct byte_run *run)
{
    uLong sum = crc;
    uLong part = inflate_crc(0, run->bytes, run->period);
    z_off_t size = (z_off_t)run->period;

    for (uint64_t left = run->size / run->period; left > 0; left /= 2, size *= 2) {
        if (left % 2)
            sum = crc32_combine(sum, part, size);
        part = crc32_combine(part, part, size);
    }
    return (uint32_t)sum;
}

static bool take_checked_run(struct input *input, struct byte_run *run)
{
    struct checked *self = (struct checked *)input;

    if (!input->below->take_run(input->below, run))
        return false;
    self->size += run->size;
    self->crc = add_run_to_crc(self->crc, run);
    return true;
}

struct input *zip_member_open(zip_t *archive, uint64_t index, const struct input *archive_input,
                              struct error *err)
{
    zip_stat_t stated = { 0 };
    bool found = libzip.zip_stat_index(archive, index, 0, &stated) == 0;
    bool deflated = stated.comp_method == ZIP_CM_DEFLATE && stated.encryption_method == ZIP_EM_NONE;
    zip_file_t *file =
        found ? libzip.zip_fopen_index(archive, index, deflated ? ZIP_FL_COMPRESSED : 0) : NULL;

    if (!file) {
        error_set(err, "%s: cannot read its contents (%s); " ZIP_REMEDY, archive_input->name,
                  libzip.zip_strerror(archive));
        return NULL;
    }

    struct stored *stored = NEW(struct stored);
    struct checked *checked = NEW(struct checked);
    struct input *member = &stored->input;

    *stored = (struct stored){ input_within(archive_input, read_stored, close_stored), file };
    /* run_inflate takes a stream that stops short for a damaged one. */
    if (deflated && stated.size / RUN_INFLATE_RATIO >= stated.comp_size &&
        !chunk_writer_is_cut(archive_input->out))
        member = run_inflate_input(member);
    else if (deflated)
        member = inflate_input(member, false);
    checked->input = input_layer(member, read_checked, NULL);
    checked->input.take_run = member->take_run ? take_checked_run : NULL;
    checked->input.size = stated.size;
    checked->stated = stated;
    return &checked->input;
}
