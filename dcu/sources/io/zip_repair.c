/* The layouts are those of PKWARE's APPNOTE.TXT, 4.3.7, 4.3.12 and 4.3.16, without Zip64. */
#include "dcu/sources/io/zip_repair.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/memory.h"
#include "dcu/sources/io/inflate.h"

/* Places in a member's own header. */
enum {
    AT_VERSION = 4,
    AT_FLAGS = 6,
    AT_METHOD = 8,
    AT_CRC = 14,
    AT_PACKED = 18,
    AT_SIZE = 22,
    AT_NAME_SIZE = 26,
    AT_EXTRA_SIZE = 28,
    HEADER_BYTES = 30,
};
enum { FLAG_SIZES_FOLLOW = 8, MEMBERS_MAX = UINT16_MAX - 1 };

/* A file from some place to its end. */
struct tail {
    struct input input;
    int file;
    off_t place;
};

static uint32_t field(const uint8_t *header, size_t at, size_t size)
{
    return (uint32_t)load_little_endian(header + at, size);
}

static ssize_t read_tail(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct tail *self = (struct tail *)input;
    ssize_t count = pread(self->file, bytes, size, self->place);

    (void)err;
    self->place += MAX(count, 0);
    return count;
}

/* Gives the header the size and the checksum of what is left of its member. */
static bool shorten(uint8_t *header, int file, off_t start, off_t end, const struct input *input)
{
    struct tail *tail = NEW(struct tail);
    uint8_t bytes[1 << 16];
    uint64_t size = 0;
    uint32_t crc = 0;
    ssize_t count = 0;

    *tail = (struct tail){ input_within(input, read_tail, NULL), file, start };

    struct input *member = field(header, AT_METHOD, 2) == ZIP_CM_DEFLATE
                               ? inflate_input(&tail->input, false)
                               : &tail->input;

    while ((count = input_read(member, bytes, sizeof bytes, &(struct error){ 0 })) > 0) {
        size += (uint64_t)count;
        crc = inflate_crc(crc, bytes, (size_t)count);
    }
    input_close(member);
    store_little_endian(header + AT_CRC, crc, 4);
    store_little_endian(header + AT_PACKED, (uint64_t)(end - start), 4);
    store_little_endian(header + AT_SIZE, size, 4);
    return count == 0 && size > 0 && size < UINT32_MAX;
}

static bool list_member(struct buffer *list, const uint8_t *header, int file, off_t place)
{
    size_t name_size = field(header, AT_NAME_SIZE, 2);

    buffer_add(list, "PK\1\2\x14\0", 6);
    buffer_add(list, header + AT_VERSION, AT_EXTRA_SIZE - AT_VERSION);
    buffer_add_number(list, 0, 8); /* no extra field, comment, disk or attributes */
    buffer_add_number(list, 0, 4);
    buffer_add_number(list, (uint64_t)place, 4);

    uint8_t *name = buffer_room(list, name_size);

    list->size += name_size;
    return pread(file, name, name_size, place + HEADER_BYTES) == (ssize_t)name_size;
}

/* Makes the list that should stand at `end`. */
static bool list_members(struct buffer *list, int file, off_t end, const struct input *input)
{
    uint8_t header[HEADER_BYTES];
    uint64_t count = 0;

    for (off_t place = 0; pread(file, header, sizeof header, place) == sizeof header; count++) {
        off_t start =
            place + HEADER_BYTES + field(header, AT_NAME_SIZE, 2) + field(header, AT_EXTRA_SIZE, 2);
        off_t next = start + field(header, AT_PACKED, 4);

        if (memcmp(header, "PK\1\2", 4) == 0)
            break;
        if (memcmp(header, "PK\3\4", 4) != 0 || field(header, AT_FLAGS, 2) & FLAG_SIZES_FOLLOW ||
            count == MEMBERS_MAX)
            return false;
        if (next > end && !shorten(header, file, start, end, input))
            break;
        if (!list_member(list, header, file, place))
            return false;
        place = next;
    }

    size_t size = list->size;

    buffer_add(list, "PK\5\6\0\0\0\0", 8);
    buffer_add_number(list, count, 2);
    buffer_add_number(list, count, 2);
    buffer_add_number(list, size, 4);
    buffer_add_number(list, (uint64_t)end, 4);
    buffer_add_number(list, 0, 2);
    return count > 0;
}

int zip_repair(int file, const struct input *input)
{
    struct buffer list = { 0 };
    struct stat status = { 0 };
    FILE *copy = fstat(file, &status) == 0 && status.st_size < UINT32_MAX &&
                         list_members(&list, file, status.st_size, input)
                     ? input_spool_new()
                     : NULL;
    off_t copied = 0;
    int fd = -1;

    while (copy && sendfile(fileno(copy), file, &copied, (size_t)(status.st_size - copied)) > 0)
        continue;
    if (copy && copied == status.st_size &&
        write(fileno(copy), list.bytes, list.size) == (ssize_t)list.size)
        fd = fcntl(fileno(copy), F_DUPFD_CLOEXEC, 0);
    if (copy)
        fclose(copy);
    buffer_free(&list);
    return fd;
}
