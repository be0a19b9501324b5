#include "dcu/sources/formats/fst/block.h"

enum {
    HEAD_BYTES = 24,      /* its times, and the size of all its chains */
    VARINTS_BYTES = 30,   /* three at most */
    TRAILER_BYTES = 24,   /* the sizes of its table of times */
    INDEX_SIZE_BYTES = 8, /* which stand between the index and that table */
};

/* Reads the block from both ends; what lies from `front` to `back` is still to come. */
struct opener {
    struct fst_block *block;
    uint64_t front, back;
    uint64_t signal_count;
    struct buffer piece;
    struct error *err;
};

static bool need(struct opener *opener, uint64_t size)
{
    const struct fst_block *block = opener->block;

    return size <= opener->back - opener->front ||
           FST_DAMAGED(block->file, block->section->offset, "a block", opener->err);
}

static bool peek_front(struct opener *opener, struct scanner *out)
{
    bool ok = fst_file_read(opener->block->file, opener->front,
                            MIN(VARINTS_BYTES, opener->back - opener->front), &opener->piece,
                            opener->err);

    *out = fst_scan(&opener->piece);
    return ok;
}

static bool pass_front(struct opener *opener, uint64_t size)
{
    if (!need(opener, size))
        return false;
    opener->front += size;
    return true;
}

static bool pass_back(struct opener *opener, uint64_t size)
{
    if (!need(opener, size))
        return false;
    opener->back -= size;
    return true;
}

static bool take_back(struct opener *opener, uint64_t size, struct scanner *out)
{
    bool ok = pass_back(opener, size) &&
              fst_file_read(opener->block->file, opener->back, size, &opener->piece, opener->err);

    *out = fst_scan(&opener->piece);
    return ok;
}

static bool find_frame(struct opener *opener)
{
    struct fst_block *block = opener->block;
    struct scanner sizes;

    if (!pass_front(opener, HEAD_BYTES) || !peek_front(opener, &sizes))
        return false;
    block->frame_size = fst_scan_varint(&sizes);
    block->frame_packed_size = fst_scan_varint(&sizes);
    block->frame_signals = fst_scan_varint(&sizes);
    block->frame_offset = opener->front += opener->piece.size - sizes.left;
    return pass_front(opener, block->frame_packed_size);
}

/* The offsets of the chains count from the byte that names their packing. */
static bool find_packing(struct opener *opener)
{
    struct scanner head;

    if (!peek_front(opener, &head))
        return false;
    fst_scan_varint(&head); /* how many signals the index has */
    opener->front += opener->piece.size - head.left;

    uint64_t name = scanner_number(&head, 1);

    opener->block->packing = name == '4' ? FST_LZ4 : name == 'F' ? FST_FASTLZ : FST_ZLIB;
    return true;
}

static bool find_times(struct opener *opener)
{
    struct fst_block *block = opener->block;
    struct scanner sizes;

    if (!take_back(opener, TRAILER_BYTES, &sizes))
        return false;
    block->times_size = fst_scan_big_endian(&sizes);
    block->times_packed_size = fst_scan_big_endian(&sizes);
    block->time_count = fst_scan_big_endian(&sizes);
    block->times_offset = opener->back - block->times_packed_size;
    return pass_back(opener, block->times_packed_size);
}

/* An item of the index tells one of these of the next signals. */
struct item {
    uint64_t unchanged; /* that many have no chain */
    uint64_t distance;  /* its chain starts that far after the last */
    uint64_t like;      /* it shares that signal's, counted from 1 */
};

static struct item scan_item(struct scanner *index)
{
    uint64_t number = fst_scan_varint(index);

    if (number == 0)
        return (struct item){ .like = fst_scan_varint(index) };
    return number & 1 ? (struct item){ .distance = number >> 1 }
                      : (struct item){ .unchanged = number >> 1 };
}

/* Here an odd number has a sign: below 0 it names a signal, and 0 names the same one again. */
static struct item scan_short_item(struct scanner *index, uint64_t *like)
{
    size_t left = index->left;
    uint64_t number = fst_scan_varint(index);
    size_t bits = MIN(7 * (left - index->left), 64);

    if (!(number & 1))
        return (struct item){ .unchanged = number >> 1 };
    if (number >> (bits - 1) & 1)
        *like = ((~number & low_bits(bits)) >> 1) + 1;
    else if (number > 1)
        return (struct item){ .distance = number >> 1 };
    return (struct item){ .like = *like };
}

static const struct fst_chain *find_chain(const struct fst_block *block, uint64_t signal)
{
    size_t low = 0;

    for (size_t high = block->chains.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (block->chains.items[middle].signal < signal)
            low = middle + 1;
        else
            high = middle;
    }
    return low < block->chains.count && block->chains.items[low].signal == signal
               ? &block->chains.items[low]
               : NULL;
}

/* A chain ends where the next starts, and the last where the index does. */
static void measure_chains(struct fst_block *block, uint64_t end)
{
    struct fst_chain *chains = block->chains.items;

    for (size_t i = block->chains.count; i-- > 0;) {
        if (chains[i].holder == i) {
            chains[i].size = end - chains[i].offset;
            end = chains[i].offset;
        }
    }
    for (size_t i = 0; i < block->chains.count; i++)
        chains[i].size = chains[chains[i].holder].size;
}

static bool scan_index(struct opener *opener, struct scanner index)
{
    struct fst_block *block = opener->block;
    bool is_short = block->section->type == FST_CHANGES_SHARED_SHORT;
    uint64_t offset = opener->front;
    uint64_t like = 0;

    for (uint64_t signal = 0; index.left > 0;) {
        struct item item = is_short ? scan_short_item(&index, &like) : scan_item(&index);
        const struct fst_chain *shared = item.like ? find_chain(block, item.like - 1) : NULL;

        if (item.unchanged > 0) {
            signal = add_saturating(signal, item.unchanged);
            continue;
        }
        if (signal >= opener->signal_count ||
            (!shared && (item.distance == 0 || item.distance >= opener->back - offset)))
            return false;
        offset += item.distance;
        ARRAY_PUSH(block->chains,
                   { .signal = (uint32_t)signal++,
                     .holder = shared ? shared->holder : (uint32_t)block->chains.count,
                     .offset = shared ? shared->offset : offset });
    }
    measure_chains(block, opener->back);
    return !index.overrun;
}

static bool read_index(struct opener *opener)
{
    struct scanner index;

    if (!take_back(opener, INDEX_SIZE_BYTES, &index))
        return false;

    uint64_t size = fst_scan_big_endian(&index);

    return take_back(opener, size, &index) &&
           (scan_index(opener, index) ||
            FST_DAMAGED(opener->block->file, opener->back, "the index of a block", opener->err));
}

bool fst_block_open(struct fst_block *block, const struct fst_file *file, size_t number,
                    size_t signal_count, struct error *err)
{
    const struct fst_section *section = &file->blocks.items[number];
    struct opener opener = { .block = block,
                             .front = section->offset,
                             .back = section->offset + section->size,
                             .signal_count = signal_count,
                             .err = err };

    *block = (struct fst_block){ .file = file, .section = section };

    bool ok =
        find_frame(&opener) && find_packing(&opener) && find_times(&opener) && read_index(&opener);

    buffer_free(&opener.piece);
    return ok;
}

void fst_block_close(struct fst_block *block)
{
    free(block->chains.items);
}

bool fst_block_frame(const struct fst_block *block, struct buffer *out, struct error *err)
{
    return fst_file_inflate(block->file, block->frame_offset, block->frame_packed_size,
                            block->frame_size, "the first values of a block", out, err);
}

bool fst_block_times(const struct fst_block *block, struct buffer *out, struct error *err)
{
    static const char what[] = "the times of a block";

    return fst_file_inflate(block->file, block->times_offset, block->times_packed_size,
                            block->times_size, what, out, err) &&
           (block->time_count <= out->size ||
            FST_DAMAGED(block->file, block->times_offset, what, err));
}

/* It starts with its unpacked size, which is 0 if it is stored as it is. */
bool fst_block_chain(const struct fst_block *block, const struct fst_chain *chain,
                     struct buffer *scratch, struct buffer *out, struct error *err)
{
    if (!fst_file_read(block->file, chain->offset, chain->size, scratch, err))
        return false;

    struct scanner packed = fst_scan(scratch);
    uint64_t size = fst_scan_varint(&packed);

    return (!packed.overrun && fst_unpack(size ? block->packing : FST_STORED, packed,
                                          size ? size : packed.left, out)) ||
           FST_DAMAGED(block->file, chain->offset, "the changes of a signal", err);
}
