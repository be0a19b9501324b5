/*
 * GTKWave's FST. Each signal's changes are packed apart, in blocks of time, so only the signals and
 * the blocks that are demanded are unpacked.
 */
#include <math.h>

#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/fst/merge.h"

enum { EXPONENT_MIN = -18, EXPONENT_MAX = 3 };
/* A few signals are read so soon that touching the memory of full chunks would take a fifth of it.
 */
enum { FEW_SIGNALS = 32, FEW_SIGNALS_GRAIN = 4096 };

struct fst {
    struct fst_file file;
    struct fst_design design;
    struct dump dump;
    struct fst_merge merge;
    struct chunk_writer *out;
    struct error *err;
};

static bool begin(struct fst *fst)
{
    const struct fst_file *file = &fst->file;
    bool whole = file->closed && !chunk_writer_is_cut(fst->out) && !fst_may_be_limited(file);
    uint64_t power = 1;

    if (file->exponent < EXPONENT_MIN || file->exponent > EXPONENT_MAX)
        return FAIL(fst->err, "%s has a timescale of 1e%d s; dump with one from 1 as to 1000 s",
                    file->name, file->exponent);
    for (int i = 0; i < abs(file->exponent); i++)
        power *= 10;

    struct source_info info = {
        .format = fst_format.name,
        .timebase = timebase_seconds(file->exponent < 0 ? RATIO(1, power) : RATIO(power, 1),
                                     (i128)file->begin + file->time_zero),
        .length = whole ? file->end - file->begin : TICK_NEVER, /* so that it is read through */
    };

    fst->out->picks_lanes = true;
    chunk_writer_begin(fst->out, info, 0);
    return true;
}

/* A string has no value in a frame, and with hysteresis, a real's level depends on its past. */
static bool is_settled(const struct fst_file *file, const struct fst_signal *signal,
                       const struct buffer *frame)
{
    const char *value = fst_frame_value(frame, signal);

    if (signal->type == DUMP_EVENT)
        return true;
    if (!value || signal->type == DUMP_REAL)
        return value && signal->variable.kind == PROBE_REAL && !isnan(fst_file_real(file, value));
    for (uint32_t i = 0; i < signal->width; i++)
        if (dump_is_unknown(value[i]))
            return false;
    return true;
}

static bool can_start_with(const struct fst_design *design, const struct buffer *frame)
{
    for (size_t i = 0; i < design->signals.count; i++)
        if (design->signals.items[i].wanted &&
            !is_settled(design->file, &design->signals.items[i], frame))
            return false;
    return true;
}

/* The last block that starts before `from` with every wanted signal known; else the first. */
static bool find_start(struct fst *fst, uint64_t from, size_t *number, struct buffer *frame)
{
    const struct fst_file *file = &fst->file;
    const struct fst_section *blocks = file->blocks.items;

    for (*number = 0; *number + 1 < file->blocks.count && blocks[*number].end - file->begin < from;)
        ++*number;
    for (size_t step = 1;; *number -= MIN(*number, step), step *= 2) {
        struct fst_block block;
        bool ok = fst_design_open_block(&fst->design, *number, &block, fst->err) &&
                  fst_block_frame(&block, frame, fst->err);

        fst_block_close(&block);
        if (!ok || *number == 0 || can_start_with(&fst->design, frame))
            return ok;
    }
}

/* A frame has the values at the end of the block before. */
static bool start(struct fst *fst, const struct demand *demand, size_t *number)
{
    struct buffer frame = { 0 };
    size_t wanted = 0;

    for (size_t i = 0; i < fst->design.signals.count; i++) {
        struct fst_signal *signal = &fst->design.signals.items[i];

        signal->wanted = dump_is_wanted(&signal->variable, demand);
        wanted += signal->wanted;
    }
    if (wanted <= FEW_SIGNALS)
        fst->out->grain = MIN(fst->out->grain, FEW_SIGNALS_GRAIN);

    bool ok = find_start(fst, demand->from, number, &frame);

    if (ok && *number > 0)
        chunk_writer_leave_out(fst->out, fst->file.blocks.items[*number - 1].end - fst->file.begin);
    if (ok)
        fst_merge_frame(&fst->merge, &frame);
    buffer_free(&frame);
    return ok;
}

static bool check_limit(struct fst *fst, const struct fst_block *last)
{
    bool full = false;

    if (!fst_is_block_full(&fst->design, last, &full, fst->err))
        return false;
    if (full)
        chunk_writer_cut(fst->out,
                         "%s is cut short by the simulation's $dumplimit; raise that for the rest",
                         fst->file.name);
    else
        chunk_writer_note(fst->out,
                          "%s is cut short by the simulation's $dumplimit, unless nothing changed "
                          "after a last $dumpflush, which leaves the same file; see the "
                          "simulator's messages",
                          fst->file.name);
    return true;
}

static bool read_block(struct fst *fst, size_t number)
{
    bool doubtful = number + 1 == fst->file.blocks.count && fst_may_be_limited(&fst->file);
    struct fst_block block;

    if (chunk_writer_is_stopped(fst->out))
        return FAIL(fst->err, "stopped");

    bool ok = fst_design_open_block(&fst->design, number, &block, fst->err) &&
              fst_merge_block(&fst->merge, &block, fst->err) &&
              (!doubtful || check_limit(fst, &block));

    fst_block_close(&block);
    return ok;
}

static bool read_changes(struct fst *fst)
{
    const struct demand *demand = chunk_writer_await_demand(fst->out);
    size_t number = 0;
    bool ok = demand ? start(fst, demand, &number) : FAIL(fst->err, "stopped");

    for (; ok && number < fst->file.blocks.count; number++)
        ok = read_block(fst, number);
    if (!ok)
        return false;
    fst_merge_move_to(&fst->merge, fst->file.end);
    if (!fst->file.closed)
        chunk_writer_cut(fst->out,
                         "%s is cut short, since its simulation was killed or still runs; what "
                         "followed its last whole block is missing",
                         fst->file.name);
    return true;
}

static bool read_fst(struct input *input, const struct source_options *options, struct error *err)
{
    struct fst fst = { .dump = { .out = input->out, .name = input->name, .hints = &options->hints },
                       .merge = { .design = &fst.design, .dump = &fst.dump },
                       .out = input->out,
                       .err = err };

    capture_ignore_rate(input->name, options, input->out);

    bool ok = fst_file_open(&fst.file, input, err) &&
              fst_design_read(&fst.design, &fst.file, &fst.dump, err) && begin(&fst) &&
              read_changes(&fst);

    fst_merge_free(&fst.merge);
    dump_close(&fst.dump);
    fst_design_free(&fst.design);
    fst_file_close(&fst.file);
    return ok;
}

const struct capture_format fst_format = { "FST", fst_file_has_header, read_fst };
