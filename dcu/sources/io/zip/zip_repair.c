/*
 * A writer gives a member's sizes only once it has written it: over a placeholder in its header, or
 * after its data. So where one has died, the last member must be inflated to learn how far it goes.
 * The layouts are those of PKWARE's APPNOTE.TXT, 4.3.7 to 4.3.16 and 4.5.3.
 */
#include "dcu/sources/io/zip/zip_repair.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
enum { FLAG_SIZES_FOLLOW = 8, SIZES_BYTES_LEAST = 12, SIZES_BYTES_MOST = 24, DISK_BLOCK = 4096 };

/* The file up to `end`, and then the list that should stand there. */
struct repair {
    int file;
    uint64_t end;
    struct buffer list;
    uint64_t place; /* of libzip */
    zip_error_t failure;
};

struct member {
    uint8_t header[HEADER_BYTES];
    uint64_t place, start; /* of its header and its data */
    uint64_t packed, size;
    uint32_t crc;
};

/* The file from some place on. */
struct tail {
    struct input input;
    const struct repair *repair;
    uint64_t place;
};

static uint32_t field(const struct member *member, size_t at, size_t size)
{
    return (uint32_t)load_little_endian(member->header + at, size);
}

static size_t read_at(const struct repair *repair, uint64_t place, void *bytes, size_t size)
{
    ssize_t count =
        pread(repair->file, bytes, MIN(size, repair->end - MIN(place, repair->end)), (off_t)place);

    return (size_t)MAX(count, 0);
}

/* A crash can leave zeros for blocks that were never written, which would inflate to something. */
static void drop_zero_blocks(struct repair *repair)
{
    static const uint8_t zeros[DISK_BLOCK];
    uint8_t bytes[DISK_BLOCK];

    while (repair->end > 0) {
        uint64_t start = (repair->end - 1) / DISK_BLOCK * DISK_BLOCK;

        if (memcmp(bytes, zeros, read_at(repair, start, bytes, sizeof bytes)) != 0)
            return;
        repair->end = start;
    }
}

/* Whether a header of either kind stands there, or as much of one as the file has room for. */
static bool is_boundary(const struct repair *repair, uint64_t place)
{
    uint8_t sign[4];
    size_t size = read_at(repair, place, sign, sizeof sign);

    return memcmp(sign, "PK\3\4", size) == 0 || memcmp(sign, "PK\1\2", size) == 0;
}

static ssize_t read_tail(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct tail *self = (struct tail *)input;
    size_t count = read_at(self->repair, self->place, bytes, size);

    (void)err;
    self->place += count;
    return (ssize_t)count;
}

/* To the end of its deflate stream, or of the file. False if it is damaged. */
static bool read_through(const struct repair *repair, struct member *member, bool deflated,
                         const struct input *input)
{
    struct tail *tail = NEW(struct tail);
    uint8_t bytes[1 << 16];
    ssize_t count = 0;

    *tail = (struct tail){ input_within(input, read_tail, NULL), repair, member->start };

    struct input *content = deflated ? inflate_input(&tail->input, false) : &tail->input;

    while ((count = input_read(content, bytes, sizeof bytes, &(struct error){ 0 })) > 0) {
        member->size += (uint64_t)count;
        member->crc = inflate_crc(member->crc, bytes, (size_t)count);
    }
    member->packed = tail->place - member->start - (deflated ? inflate_overread(content) : 0);
    input_close(content);
    return count == 0;
}

/* Finds its sizes and its checksum. False where that cannot be done. */
static bool measure(const struct repair *repair, struct member *member, const struct input *input)
{
    uint32_t packed = field(member, AT_PACKED, 4);
    uint32_t size = field(member, AT_SIZE, 4);
    uint32_t method = field(member, AT_METHOD, 2);
    bool stated = !(field(member, AT_FLAGS, 2) & FLAG_SIZES_FOLLOW) && packed != UINT32_MAX &&
                  size != UINT32_MAX && (packed > 0 || is_boundary(repair, member->start));

    if (stated && member->start + packed <= repair->end) {
        member->packed = packed;
        member->size = packed > 0 ? size : 0;
        member->crc = field(member, AT_CRC, 4);
        return true;
    }
    return (method == ZIP_CM_DEFLATE || (method == ZIP_CM_STORE && stated)) &&
           read_through(repair, member, method == ZIP_CM_DEFLATE, input);
}

/* The sizes that may follow it come with or without a sign, and in 32 or 64 bits. */
static uint64_t end_of(const struct repair *repair, const struct member *member)
{
    uint64_t end = member->start + member->packed;
    uint64_t sizes = SIZES_BYTES_LEAST;

    if (!(field(member, AT_FLAGS, 2) & FLAG_SIZES_FOLLOW))
        return end;
    while (sizes < SIZES_BYTES_MOST && !is_boundary(repair, end + sizes))
        sizes += 4;
    return end + sizes;
}

/* Always in the form of Zip64, which has room for any size. */
static void list_member(struct repair *repair, const struct member *member)
{
    struct buffer *list = &repair->list;
    size_t name_size = field(member, AT_NAME_SIZE, 2);

    buffer_add(list, "PK\1\2\x2d\0", 6);
    buffer_add(list, member->header + AT_VERSION, AT_CRC - AT_VERSION);
    buffer_add_number(list, member->crc, 4);
    buffer_add_number(list, UINT64_MAX, 8); /* both sizes are in the extra field */
    buffer_add_number(list, name_size, 2);
    buffer_add_number(list, 4 + 3 * 8, 4); /* of that; and no comment */
    buffer_add_number(list, 0, 8);         /* no disk or attributes */
    buffer_add_number(list, UINT32_MAX, 4);
    list->size +=
        read_at(repair, member->place + HEADER_BYTES, buffer_room(list, name_size), name_size);
    buffer_add(list, "\1\0\x18\0", 4);
    buffer_add_number(list, member->size, 8);
    buffer_add_number(list, member->packed, 8);
    buffer_add_number(list, member->place, 8);
}

static void finish_list(struct repair *repair, uint64_t count)
{
    struct buffer *list = &repair->list;
    size_t size = list->size;

    buffer_add(list, "PK\6\6\x2c\0\0\0\0\0\0\0\x2d\0\x2d\0", 16);
    buffer_add_number(list, 0, 8); /* disks */
    buffer_add_number(list, count, 8);
    buffer_add_number(list, count, 8);
    buffer_add_number(list, size, 8);
    buffer_add_number(list, repair->end, 8);
    buffer_add(list, "PK\6\7\0\0\0\0", 8);
    buffer_add_number(list, repair->end + size, 8);
    buffer_add_number(list, 1, 4);
    buffer_add(list, "PK\5\6\0\0\0\0", 8);
    buffer_add_number(list, UINT64_MAX, 8); /* the counts, the size and the place are above */
    buffer_add_number(list, UINT32_MAX, 6);
}

static bool list_members(struct repair *repair, const struct input *input)
{
    uint64_t count = 0;

    for (struct member member = { 0 };
         read_at(repair, member.place, member.header, HEADER_BYTES) == HEADER_BYTES &&
         memcmp(member.header, "PK\1\2", 4) != 0;
         member = (struct member){ .place = end_of(repair, &member) }) {
        member.start = member.place + HEADER_BYTES + field(&member, AT_NAME_SIZE, 2) +
                       field(&member, AT_EXTRA_SIZE, 2);
        if (!is_boundary(repair, member.place))
            return false;
        if (member.start >= repair->end)
            break;
        if (!measure(repair, &member, input))
            return false;
        list_member(repair, &member);
        count++;
    }
    finish_list(repair, count);
    return count > 0;
}

static void free_repair(struct repair *repair)
{
    close(repair->file);
    buffer_free(&repair->list);
    libzip.zip_error_fini(&repair->failure);
    free(repair);
}

static size_t read_repaired(struct repair *repair, uint8_t *bytes, size_t size)
{
    size_t count = read_at(repair, repair->place, bytes, size);

    repair->place += count;
    if (repair->place < repair->end)
        return count;

    size_t listed = repair->place - repair->end;
    size_t more = MIN(size - count, repair->list.size - listed);

    memcpy(bytes + count, repair->list.bytes + listed, more);
    repair->place += more;
    return count + more;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    struct repair *repair = context;
    uint64_t length = repair->end + repair->list.size;
    zip_int64_t place = 0;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return (zip_int64_t)read_repaired(repair, data, size);
    case ZIP_SOURCE_SEEK:
        place = libzip.zip_source_seek_compute_offset(repair->place, length, data, size,
                                                      &repair->failure);
        repair->place = (uint64_t)MAX(place, 0);
        return MIN(place, 0);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)repair->place;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = length;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return libzip.zip_error_to_data(&repair->failure, data, size);
    case ZIP_SOURCE_FREE:
        free_repair(repair);
        return 0;
    default:
        return 0;
    }
}

zip_t *zip_repair(int file, const struct input *input)
{
    struct repair *repair = NEW(struct repair);
    struct stat status;

    repair->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    repair->end = fstat(file, &status) == 0 ? (uint64_t)status.st_size : 0;
    drop_zero_blocks(repair);

    zip_source_t *source =
        list_members(repair, input) ? libzip.zip_source_function_create(serve, repair, NULL) : NULL;
    zip_t *archive = source ? libzip.zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;

    if (!source)
        free_repair(repair);
    else if (!archive)
        libzip.zip_source_free(source);
    return archive;
}
