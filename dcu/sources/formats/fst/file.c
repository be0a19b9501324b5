#include "dcu/sources/formats/fst/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* Where the header's fields are in the file. */
enum {
    AT_END = 17,
    AT_EULER = 25,
    AT_WRITER_MEMORY = 33,
    AT_SIGNAL_COUNT = 57,
    AT_BLOCK_COUNT = 65,
    AT_EXPONENT = 73,
    AT_WRITER = 74,
    AT_TIME_ZERO = 322,
    HEADER_BYTES = 330,
};

enum { SECTION_HEAD_BYTES = 9, BLOCK_TIMES_BYTES = 16, BLACKOUT_BYTES_MIN = 2 };

bool fst_file_has_header(const char *head, size_t size)
{
    return size >= SECTION_HEAD_BYTES && *head == FST_HEADER &&
           fst_load_big_endian((const uint8_t *)head + 1) == HEADER_BYTES - 1;
}

void fst_file_blame(const struct fst_file *file, uint64_t offset, const char *what,
                    struct error *err)
{
    error_set(err, "%s is damaged in %s, at byte %s; copy it again, or run the simulation again",
              file->name, what, units_grouped(offset).text);
}

bool fst_file_read(const struct fst_file *file, uint64_t offset, uint64_t size, struct buffer *out,
                   struct error *err)
{
    if (offset > file->size || size > file->size - offset)
        return FST_DAMAGED(file, MIN(offset, file->size), "the length of a section", err);
    if (size > FST_PIECE_MAX)
        return FAIL(err, "%s has a piece that is over the limit of 1 GiB; dump fewer scopes",
                    file->name);

    uint8_t *bytes = fst_piece_resize(out, size);

    for (uint64_t done = 0; done < size;) {
        ssize_t count = pread(file->fd, bytes + done, size - done, (off_t)(offset + done));

        if (count == 0)
            return FAIL(err, "%s was cut short while it was read; let its writer end first",
                        file->name);
        if (count < 0 && errno != EINTR)
            return FAIL(err, "%s: cannot read on: %s", file->name, strerror(errno));
        done += (uint64_t)MAX(count, 0);
    }
    return true;
}

bool fst_file_inflate(const struct fst_file *file, uint64_t offset, uint64_t packed_size,
                      uint64_t size, const char *what, struct buffer *out, struct error *err)
{
    struct buffer packed = { 0 };

    if (packed_size == size)
        return fst_file_read(file, offset, size, out, err);

    bool ok = fst_file_read(file, offset, packed_size, &packed, err) &&
              (fst_unpack(FST_ZLIB, fst_scan(&packed), size, out) ||
               FST_DAMAGED(file, offset, what, err));

    buffer_free(&packed);
    return ok;
}

/* The counts are 0 until the writer closes the file. */
static bool read_header(struct fst_file *file, struct buffer *piece, uint64_t *block_count,
                        struct error *err)
{
    if (file->size < HEADER_BYTES)
        return FAIL(err, "%s is cut short within its header; copy it again", file->name);
    if (!fst_file_read(file, 0, HEADER_BYTES, piece, err))
        return false;

    const uint8_t *header = piece->bytes;
    uint64_t euler = fst_load_big_endian(header + AT_EULER);

    file->reals_swapped = euler == real_to_bits(M_E);
    file->end = fst_load_big_endian(header + AT_END);
    file->writer_memory = fst_load_big_endian(header + AT_WRITER_MEMORY);
    file->closed = fst_load_big_endian(header + AT_SIGNAL_COUNT) > 0;
    *block_count = fst_load_big_endian(header + AT_BLOCK_COUNT);
    file->exponent = header[AT_EXPONENT] - (header[AT_EXPONENT] > INT8_MAX ? 256 : 0);
    file->by_icarus = text_starts_with((const char *)header + AT_WRITER, "Icarus");
    file->time_zero = (int64_t)fst_load_big_endian(header + AT_TIME_ZERO);
    return file->reals_swapped || __builtin_bswap64(euler) == real_to_bits(M_E) ||
           FST_DAMAGED(file, AT_EULER, "its header", err);
}

static bool read_blackouts(struct fst_file *file, const struct fst_section *section,
                           struct buffer *piece, struct error *err)
{
    if (!fst_file_read(file, section->offset, section->size, piece, err))
        return false;

    struct scanner list = fst_scan(piece);
    uint64_t count = fst_scan_varint(&list);
    uint64_t time = 0;

    for (file->blackouts.count = 0; count > 0 && list.left >= BLACKOUT_BYTES_MIN; count--) {
        bool dumping = scanner_number(&list, 1) != 0;

        time = add_saturating(time, fst_scan_varint(&list));
        ARRAY_PUSH(file->blackouts, { time, dumping });
    }
    return (count == 0 && !list.overrun) ||
           FST_DAMAGED(file, section->offset, "its list of $dumpoff", err);
}

static bool add_block(struct fst_file *file, struct fst_section block, struct scanner head,
                      struct error *err)
{
    uint64_t before = file->blocks.count ? file->blocks.items[file->blocks.count - 1].end : 0;

    block.begin = fst_scan_big_endian(&head);
    block.end = fst_scan_big_endian(&head);
    ARRAY_PUSH(file->blocks, block);
    if (block.size < BLOCK_TIMES_BYTES)
        return FST_DAMAGED(file, block.offset, "a block", err);
    return (block.begin <= block.end && before <= block.end) ||
           FAIL(err, "%s: time runs backwards, in the block at byte %s; run the simulation again",
                file->name, units_grouped(block.offset).text);
}

/* Sections of other types, such as the widths, which the hierarchy has too, are passed over. */
static bool take_section(struct fst_file *file, struct fst_section section, struct scanner head,
                         struct buffer *piece, struct error *err)
{
    switch (section.type) {
    case FST_CHANGES:
    case FST_CHANGES_SHARED:
    case FST_CHANGES_SHARED_SHORT:
        return add_block(file, section, head, err);
    case FST_BLACKOUTS:
        return read_blackouts(file, &section, piece, err);
    case FST_HIERARCHY_GZIP:
    case FST_HIERARCHY_LZ4:
    case FST_HIERARCHY_LZ4_TWICE:
        file->hierarchy = section;
        return true;
    default:
        return true;
    }
}

/* They end at one that the writer did not finish, or of which a part is missing. */
static bool find_sections(struct fst_file *file, struct buffer *piece, struct error *err)
{
    for (uint64_t at = HEADER_BYTES; at < file->size;) {
        if (!fst_file_read(file, at, MIN(file->size - at, SECTION_HEAD_BYTES + BLOCK_TIMES_BYTES),
                           piece, err))
            return false;

        struct scanner head = fst_scan(piece);
        enum fst_section_type type = (enum fst_section_type)scanner_number(&head, 1);
        uint64_t length = fst_scan_big_endian(&head);

        if (head.overrun || length >= file->size - at || (type == FST_UNFINISHED && length == 0)) {
            file->closed &= file->hierarchy.size > 0; /* which comes last */
            return true;
        }
        if (length < sizeof length)
            return file->hierarchy.size > 0 ||
                   FST_DAMAGED(file, at, "the length of a section", err);

        struct fst_section section = { type, at + SECTION_HEAD_BYTES, length - sizeof length, 0,
                                       0 };

        if (!take_section(file, section, head, piece, err))
            return false;
        at += 1 + length;
    }
    return true;
}

static bool check_blocks(struct fst_file *file, uint64_t block_count, struct error *err)
{
    if (file->blocks.count == 0 && !file->closed)
        return FAIL(err,
                    "%s is cut short before its first values; let the simulation end, or have it "
                    "call $dumpflush now and then",
                    file->name);
    if (file->blocks.count == 0)
        return FAIL(err, "%s holds no values; let the simulation run before it is dumped",
                    file->name);
    if (file->hierarchy.size > 0 && file->blocks.count < block_count)
        return FST_DAMAGED(file, AT_BLOCK_COUNT, "its row of blocks", err);
    file->closed &= file->blocks.count >= block_count;
    file->begin = file->blocks.items[0].begin;
    file->end = MAX(file->closed ? file->end : 0, file->blocks.items[file->blocks.count - 1].end);
    return file->end - file->begin < TICK_NEVER - 1 ||
           FAIL(err, "%s is over the limit of 2^64 ticks; dump with a coarser timescale",
                file->name);
}

static bool take_descriptor(struct fst_file *file, int fd)
{
    struct stat status;

    file->fd = fd;
    file->size = fd >= 0 && fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    return fd >= 0;
}

bool fst_file_open(struct fst_file *file, struct input *input, struct error *err)
{
    struct buffer piece = { 0 };
    uint64_t block_count = 0;

    *file = (struct fst_file){ .name = input->name,
                               .path = strcmp(input->path, "-") == 0 ? NULL : input->path };

    bool ok = take_descriptor(file, input_as_file(input, err)) &&
              read_header(file, &piece, &block_count, err) && find_sections(file, &piece, err) &&
              check_blocks(file, block_count, err);

    buffer_free(&piece);
    return ok;
}

void fst_file_close(struct fst_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    free(file->blocks.items);
    free(file->blackouts.items);
}

static bool read_hierarchy_beside(const struct fst_file *file, struct buffer *out,
                                  struct error *err)
{
    char *path = memory_format("%s.hier", file->path ? file->path : "NAME");
    struct fst_file beside = { .name = path };

    take_descriptor(&beside,
                    file->path ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1);

    bool ok =
        beside.size > 0
            ? fst_file_read(&beside, 0, beside.size, out, err)
            : FAIL(err,
                   "%s is cut short, and the names of its signals are lost; copy it again, or "
                   "if its simulation was killed, name the file with its %s beside it",
                   file->name, path);

    fst_file_close(&beside);
    free(path);
    return ok;
}

static bool unpack_hierarchy(enum fst_section_type type, struct scanner packed, struct buffer *out)
{
    uint64_t size = fst_scan_big_endian(&packed);
    struct buffer once = { 0 };

    if (type != FST_HIERARCHY_LZ4_TWICE)
        return fst_unpack(type == FST_HIERARCHY_LZ4 ? FST_LZ4 : FST_GZIP, packed, size, out);

    uint64_t once_size = fst_scan_varint(&packed);
    bool ok = fst_unpack(FST_LZ4, packed, once_size, &once) &&
              fst_unpack(FST_LZ4, fst_scan(&once), size, out);

    buffer_free(&once);
    return ok;
}

bool fst_file_hierarchy(const struct fst_file *file, struct buffer *out, struct error *err)
{
    const struct fst_section *section = &file->hierarchy;
    struct buffer packed = { 0 };

    if (section->size == 0)
        return read_hierarchy_beside(file, out, err);

    bool ok = fst_file_read(file, section->offset, section->size, &packed, err) &&
              (unpack_hierarchy(section->type, fst_scan(&packed), out) ||
               FST_DAMAGED(file, section->offset, "the names of its signals", err));

    buffer_free(&packed);
    return ok;
}
