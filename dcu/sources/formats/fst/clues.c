#include "dcu/sources/formats/fst/clues.h"

#include <string.h>

#include "dcu/sources/formats/fst/walk.h"

/* In the writer's memory a change has a link of four bytes, a varint, and a byte for each bit. */
enum { CHANGE_OVERHEAD = 4 };

struct search {
    struct buffer frame, scratch, chain;
    struct buffer values[2]; /* the last, and the one before */
    bool begun;
    fst_index_list *found;
};

static bool can_tell(const struct fst_signal *signal)
{
    return signal->type != DUMP_EVENT && !signal->constant && signal->width > 0;
}

/* The first signal lists the times at which it repeats its value. The others strike some out. */
static void keep_repeats(struct search *search, const struct fst_signal *signal)
{
    fst_index_list *found = search->found;
    const char *last = fst_frame_value(&search->frame, signal);
    struct fst_walk walk = fst_walk_start(&search->chain, signal->width);
    size_t next = 0;
    size_t kept = 0;

    for (size_t turn = 0; (!search->begun || next < found->count) && fst_walk_next(&walk);
         turn ^= 1) {
        const char *value = fst_walk_text(&walk, &search->values[turn]);
        bool repeats = last && memcmp(value, last, signal->width) == 0;

        last = value;
        if (!repeats || (kept > 0 && found->items[kept - 1] == walk.index))
            continue;
        if (!search->begun)
            ARRAY_PUSH(*found, walk.index);
        while (next < found->count && found->items[next] < walk.index)
            next++;
        if (next < found->count && found->items[next] == walk.index)
            found->items[kept++] = found->items[next++];
    }
    found->count = kept;
    search->begun = true;
}

bool fst_find_dumpalls(const struct fst_design *design, const struct fst_block *block,
                       size_t witnesses, fst_index_list *out, struct error *err)
{
    const struct fst_signal *signals = design->signals.items;
    struct search search = { .found = out };
    size_t changed = 0;

    out->count = 0;
    for (size_t i = 0; i < block->chains.count; i++)
        changed += can_tell(&signals[block->chains.items[i].signal]);
    if (changed == 0 || changed < witnesses)
        return true;

    bool ok = fst_block_frame(block, &search.frame, err);

    for (size_t i = 0; ok && i < block->chains.count && (!search.begun || out->count > 0); i++) {
        const struct fst_chain *chain = &block->chains.items[i];

        if (!can_tell(&signals[chain->signal]))
            continue;
        ok = fst_block_chain(block, chain, &search.scratch, &search.chain, err);
        if (ok)
            keep_repeats(&search, &signals[chain->signal]);
    }
    buffer_free(&search.frame);
    buffer_free(&search.scratch);
    buffer_free(&search.chain);
    buffer_free(&search.values[0]);
    buffer_free(&search.values[1]);
    return ok;
}

size_t fst_count_witnesses(const struct fst_design *design)
{
    size_t count = 0;

    for (size_t i = 0; i < design->signals.count; i++)
        count += can_tell(&design->signals.items[i]);
    return count;
}

bool fst_may_be_limited(const struct fst_file *file)
{
    return file->by_icarus && file->end > file->blocks.items[file->blocks.count - 1].end;
}

static uint64_t memory_taken(const struct buffer *chain, uint32_t width)
{
    struct fst_walk walk = fst_walk_start(chain, width);
    uint64_t size = 0;

    for (uint64_t last = 0; fst_walk_next(&walk); last = walk.index)
        size += CHANGE_OVERHEAD + (70 - (uint64_t)__builtin_clzll((walk.index - last) | 1)) / 7 +
                (width ? width : 1 + walk.size);
    return size;
}

bool fst_is_block_full(const struct fst_design *design, const struct fst_block *block, bool *full,
                       struct error *err)
{
    struct buffer scratch = { 0 };
    struct buffer chain = { 0 };
    uint64_t room = MIN(design->file->writer_memory, FST_PIECE_MAX);
    uint64_t size = 1;
    bool ok = true;

    for (size_t i = 0; ok && size < room && i < block->chains.count; i++) {
        const struct fst_chain *place = &block->chains.items[i];

        ok = fst_block_chain(block, place, &scratch, &chain, err);
        size += ok ? memory_taken(&chain, design->signals.items[place->signal].width) : 0;
    }
    *full = size >= room;
    buffer_free(&scratch);
    buffer_free(&chain);
    return ok;
}
