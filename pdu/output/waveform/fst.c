/*
 * GTKWave's FST. Changes are gathered by variable, and written as a block when there are enough.
 * The lists of widths, gaps and names follow the blocks, and the header is written last.
 */
#include <math.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "pdu/output/waveform/dump_writer.h"

enum { HEADER, BLOCK, BLACKOUTS, GEOMETRY, HIERARCHY };
enum { SCOPE = 254, UPSCOPE = 255 };
enum { HEADER_BYTES = 330, VERSION_BYTES = 128, DATE_BYTES = 119, BLOCK_BYTES = 8 << 20 };

/* One variable's changes in the block. */
struct chain {
    struct buffer changes;
    uint64_t last; /* the index of the last one's time */
};

struct fst {
    struct dump_writer dump;
    struct buffer hierarchy, geometry, blackouts;
    uint64_t scopes, blackout_count, last_blackout, blocks, start;
    ARRAY(struct chain) chains;
    struct buffer frame; /* every variable's digits before the block */
    struct buffer times; /* of the block, each from the one before */
    uint64_t time_count, block_start, held;
    struct buffer out, packed;
};

static void add_big_endian(struct buffer *out, uint64_t number)
{
    buffer_add_number(out, __builtin_bswap64(number), 8);
}

/* With this, deflating cannot fail. */
static void *allocate(void *unused, uInt count, uInt size)
{
    (void)unused;
    return memory_new(count, size);
}

/* As zlib's stream, or gzip's. The first is left as it is unless it gets shorter. */
static const struct buffer *pack(struct fst *fst, const struct buffer *plain, bool gzip)
{
    z_stream stream = { .next_in = plain->bytes,
                        .avail_in = (uInt)plain->size,
                        .zalloc = allocate };

    deflateInit2(&stream, 4, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    fst->packed.size = 0;
    stream.avail_out = (uInt)deflateBound(&stream, plain->size);
    stream.next_out = buffer_room(&fst->packed, stream.avail_out);
    deflate(&stream, Z_FINISH);
    fst->packed.size = stream.total_out;
    deflateEnd(&stream);
    return gzip || fst->packed.size < plain->size ? &fst->packed : plain;
}

/* Writes what is in `out` as a section. */
static bool write_section(struct fst *fst, uint8_t type, struct error *err)
{
    struct output_file *file = &fst->dump.writer->file;
    uint64_t length = __builtin_bswap64(fst->out.size + sizeof length);
    size_t size = fst->out.size;

    fst->out.size = 0;
    return (putc(type, file->stream) != EOF && fwrite(&length, sizeof length, 1, file->stream) &&
            fwrite(fst->out.bytes, 1, size, file->stream) == size) ||
           output_file_fail(file, err);
}

static void begin(struct dump_writer *dump)
{
    fseeko(dump->writer->file.stream, HEADER_BYTES, SEEK_SET);
}

static void enter(struct dump_writer *dump, const char *scope)
{
    struct fst *fst = (struct fst *)dump;

    buffer_printf(&fst->hierarchy, "%c%c%s%c%c", SCOPE, 0, scope, 0, 0);
    fst->scopes++;
}

/* A text has no place there. */
static void add_to_frame(struct fst *fst, const struct variable *variable)
{
    const char *digits = fst->dump.digits + variable->first;

    if (variable->form == VARIABLE_REAL)
        buffer_add_number(&fst->frame, real_to_bits(dump_writer_real(&fst->dump, variable)), 8);
    for (size_t i = 0; variable->form < VARIABLE_REAL && i < variable->width; i++)
        buffer_add(&fst->frame, digits[i] ? digits + i : "x", 1);
}

static void declare(struct dump_writer *dump, size_t index)
{
    static const uint8_t types[] = {
        [VARIABLE_WIRE] = 16, [VARIABLE_INTEGER] = 1, [VARIABLE_REAL] = 3, [VARIABLE_TEXT] = 21
    };
    struct fst *fst = (struct fst *)dump;
    const struct variable *variable = &dump->variables.items[index];
    bool real = variable->form == VARIABLE_REAL;
    bool text = variable->form == VARIABLE_TEXT;

    buffer_printf(&fst->hierarchy, "%c%c%s%c", types[variable->form], 0, variable->name, 0);
    buffer_add_varint(&fst->hierarchy, real ? sizeof(double) : text ? 0 : variable->width);
    buffer_add_varint(&fst->hierarchy, 0); /* it is no alias */
    buffer_add_varint(&fst->geometry, real ? 0 : text ? UINT32_MAX : variable->width);
    add_to_frame(fst, variable);
    ARRAY_PUSH(fst->chains, { 0 });
}

static void leave(struct dump_writer *dump)
{
    buffer_add_number(&((struct fst *)dump)->hierarchy, UPSCOPE, 1);
}

static void stamp(struct dump_writer *dump, uint64_t time, bool off)
{
    struct fst *fst = (struct fst *)dump;

    if (dump->stamped == TICK_NEVER)
        fst->start = time;
    if (fst->time_count == 0)
        fst->block_start = time;
    if (fst->time_count == 0 || time != dump->stamped)
        buffer_add_varint(&fst->times, fst->time_count++ == 0 ? time : time - dump->stamped);
    if (off != dump->off) {
        buffer_add_number(&fst->blackouts, !off, 1);
        buffer_add_varint(&fst->blackouts, time - fst->last_blackout);
        fst->last_blackout = time;
        fst->blackout_count++;
    }
}

/* `since` counts the times from its last change. */
static void add_bits(struct buffer *out, uint64_t since, const char *digits, size_t width)
{
    bool unknown = memchr(digits, 'x', width) != NULL;

    buffer_add_varint(out, width > 1 ? since << 1 | unknown
                           : unknown ? since << 4 | 1
                                     : since << 2 | (uint64_t)(*digits == '1') << 1);
    if (width > 1 && unknown)
        buffer_add(out, digits, width);
    for (size_t first = 0; width > 1 && !unknown && first < width; first += 8) {
        uint64_t byte = 0;

        for (size_t bit = first; bit < first + 8; bit++)
            byte = byte << 1 | (bit < width && digits[bit] == '1');
        buffer_add_number(out, byte, 1);
    }
}

static void set(struct dump_writer *dump, size_t index)
{
    struct fst *fst = (struct fst *)dump;
    struct chain *chain = &fst->chains.items[index];
    const struct variable *variable = &dump->variables.items[index];
    const char *text = variable->form == VARIABLE_TEXT ? dump_writer_text(dump, variable) : "";
    uint64_t since = fst->time_count - 1 - chain->last;

    if (!text) /* no string is unknown */
        return;
    fst->held -= chain->changes.size;
    chain->last = fst->time_count - 1;
    if (variable->form == VARIABLE_REAL) {
        buffer_add_varint(&chain->changes, since << 1 | 1);
        buffer_add_number(&chain->changes, real_to_bits(dump_writer_real(dump, variable)), 8);
    } else if (variable->form == VARIABLE_TEXT) {
        buffer_add_varint(&chain->changes, since << 1);
        buffer_add_varint(&chain->changes, strlen(text));
        buffer_add_text(&chain->changes, text);
    } else {
        add_bits(&chain->changes, since, dump->digits + variable->first, variable->width);
    }
    fst->held += chain->changes.size;
}

/* After the chains come their places, each from the one before, and the runs of those without. */
static void add_chains(struct fst *fst)
{
    struct buffer places = { 0 };
    size_t before = fst->out.size;
    uint64_t empty = 0;

    buffer_add_number(&fst->out, 'Z', 1);
    for (size_t i = 0; i <= fst->chains.count; i++) {
        struct chain *chain = i < fst->chains.count ? &fst->chains.items[i] : NULL;

        if (chain && chain->changes.size == 0) {
            empty++;
            continue;
        }
        if (empty > 0)
            buffer_add_varint(&places, empty << 1);
        if (!chain)
            break;

        const struct buffer *packed = pack(fst, &chain->changes, false);

        buffer_add_varint(&places, (fst->out.size - before) << 1 | 1);
        before = fst->out.size;
        buffer_add_varint(&fst->out, packed == &chain->changes ? 0 : chain->changes.size);
        buffer_add(&fst->out, packed->bytes, packed->size);
        buffer_free(&chain->changes);
        *chain = (struct chain){ 0 };
        empty = 0;
    }
    buffer_add(&fst->out, places.bytes, places.size);
    add_big_endian(&fst->out, places.size);
    buffer_free(&places);
}

static bool write_block(struct fst *fst, struct error *err)
{
    struct dump_writer *dump = &fst->dump;
    struct buffer *out = &fst->out;
    const struct buffer *packed = pack(fst, &fst->frame, false);

    add_big_endian(out, fst->block_start);
    add_big_endian(out, dump->stamped);
    add_big_endian(out, fst->held);
    buffer_add_varint(out, fst->frame.size);
    buffer_add_varint(out, packed->size);
    buffer_add_varint(out, fst->chains.count);
    buffer_add(out, packed->bytes, packed->size);
    buffer_add_varint(out, fst->chains.count);
    add_chains(fst);
    packed = pack(fst, &fst->times, false);
    buffer_add(out, packed->bytes, packed->size);
    add_big_endian(out, fst->times.size);
    add_big_endian(out, packed->size);
    add_big_endian(out, fst->time_count);

    fst->frame.size = fst->times.size = fst->time_count = fst->held = 0;
    for (size_t i = 0; i < dump->variables.count; i++)
        add_to_frame(fst, &dump->variables.items[i]);
    fst->blocks++;
    return write_section(fst, BLOCK, err);
}

static bool write_lists(struct fst *fst, struct error *err)
{
    const struct buffer *packed = pack(fst, &fst->geometry, false);

    add_big_endian(&fst->out, fst->geometry.size);
    add_big_endian(&fst->out, fst->chains.count);
    buffer_add(&fst->out, packed->bytes, packed->size);
    if (!write_section(fst, GEOMETRY, err))
        return false;
    if (fst->blackout_count > 0) {
        buffer_add_varint(&fst->out, fst->blackout_count);
        buffer_add(&fst->out, fst->blackouts.bytes, fst->blackouts.size);
        if (!write_section(fst, BLACKOUTS, err))
            return false;
    }
    packed = pack(fst, &fst->hierarchy, true);
    add_big_endian(&fst->out, fst->hierarchy.size);
    buffer_add(&fst->out, packed->bytes, packed->size);
    return write_section(fst, HIERARCHY, err);
}

static bool write_header(struct fst *fst, struct error *err)
{
    static const char version[VERSION_BYTES + DATE_BYTES + 1] = "Probetop " PROBETOP_VERSION;
    const struct dump_writer *dump = &fst->dump;
    struct buffer *out = &fst->out;

    add_big_endian(out, fst->start);
    add_big_endian(out, dump->stamped);
    buffer_add_number(out, real_to_bits(M_E), 8); /* tells the order of a real's bytes */
    add_big_endian(out, BLOCK_BYTES);
    add_big_endian(out, fst->scopes);
    add_big_endian(out, fst->chains.count); /* of names */
    add_big_endian(out, fst->chains.count);
    add_big_endian(out, fst->blocks);
    buffer_add_number(out, 256 - dump->scale, 1);
    buffer_add(out, version, sizeof version); /* with no date, and Verilog as its kind */
    add_big_endian(out, (uint64_t)dump->time_zero);
    return (fseeko(dump->writer->file.stream, 0, SEEK_SET) == 0 ||
            output_file_fail(&dump->writer->file, err)) &&
           write_section(fst, HEADER, err);
}

static bool flush(struct dump_writer *dump, bool last, struct error *err)
{
    struct fst *fst = (struct fst *)dump;

    if (!last)
        return fst->held + fst->times.size < BLOCK_BYTES || write_block(fst, err);
    return write_block(fst, err) && write_lists(fst, err) && write_header(fst, err);
}

static void free_fst(struct dump_writer *dump)
{
    struct fst *fst = (struct fst *)dump;
    struct buffer *all[] = { &fst->hierarchy, &fst->geometry, &fst->blackouts, &fst->frame,
                             &fst->times,     &fst->out,      &fst->packed };

    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
    for (size_t i = 0; i < fst->chains.count; i++)
        buffer_free(&fst->chains.items[i].changes);
    free(fst->chains.items);
}

static const struct dump_writer_class fst_class = {
    sizeof(struct fst), begin, enter, declare, leave, stamp, set, flush, free_fst
};

const struct waveform_format fst_output = {
    ".fst", dump_writer_begin, dump_writer_change, dump_writer_finish, dump_writer_free, &fst_class
};
