#include "frames/widgets/probe_tree.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/hierarchy.h"
#include "signals-lib/sensors.h"

enum { FLAT_PROBES_MAX = 64 };

struct loader {
    struct probe_tree *tree;
    const struct probes *probes;
    size_t common;      /* how much all names start with */
    const char *last;   /* the name before */
    ARRAY(size_t) path; /* the rows of its scopes, down to the first that is shut */
    struct buffer name;
};

static bool is_listed(const struct probes *probes, size_t entry)
{
    return !probes_is_gone(probes, entry) &&
           (PROBE_WIRES | PROBE_SENSORS) >> probes_entry(probes, entry)->kind & 1;
}

bool probe_tree_suits(const struct probes *probes)
{
    for (size_t i = 0; probes_pin_count(probes) > FLAT_PROBES_MAX && i < probes_entry_count(probes);
         i++)
        if (probe_width(probes_entry(probes, i)) > 1 ||
            hierarchy_next_dot(probes_entry(probes, i)->name))
            return true;
    return false;
}

static size_t common_length(const char *a, const char *b)
{
    size_t at = 0;

    while (a[at] && a[at] == b[at])
        at++;
    return at;
}

static const char *full_name(const struct probe_row *row, const struct probes *probes,
                             struct buffer *out)
{
    if (row->kind == BRANCH_PROBE)
        return probes_name(probes, row->pin, out);
    if (row->kind == BRANCH_VECTOR)
        return probes_entry_name(probes, row->pin.entry, out);
    out->size = 0;
    buffer_add(out, probes_entry(probes, row->pin.entry)->name, row->to);
    return buffer_text(out);
}

static bool add_row(struct loader *loader, struct probe_row row)
{
    row.open =
        row.kind != BRANCH_PROBE &&
        (row.kind == BRANCH_SCOPE && row.to < loader->common) !=
            tree_has_text(&loader->tree->flipped, full_name(&row, loader->probes, &loader->name));
    ARRAY_PUSH(loader->tree->rows, row);
    return row.open;
}

static struct probe_row *scope_at(const struct loader *loader, size_t depth)
{
    return &loader->tree->rows.items[loader->path.items[depth]];
}

static void add_entry(struct loader *loader, uint32_t entry)
{
    const struct probe *probe = probes_entry(loader->probes, entry);
    size_t shared = common_length(loader->last, probe->name);
    uint32_t width = probe_width(probe);

    while (loader->path.count > 0 && scope_at(loader, loader->path.count - 1)->to >= shared)
        loader->path.count--;

    const struct probe_row *within =
        loader->path.count ? scope_at(loader, loader->path.count - 1) : NULL;
    struct probe_row row = { .kind = BRANCH_SCOPE,
                             .pin = { entry, 0 },
                             .from = within ? within->to + 1 : 0 };
    bool open = !within || within->open;

    for (const char *dot; open && (dot = hierarchy_next_dot(probe->name + row.from));
         row.from = row.to + 1) {
        row.to = (uint32_t)(dot - probe->name);
        row.depth = (uint32_t)loader->path.count;
        ARRAY_PUSH(loader->path, loader->tree->rows.count);
        open = add_row(loader, row);
    }
    for (size_t depth = 0; depth < loader->path.count; depth++)
        scope_at(loader, depth)->bits += width;
    loader->last = probe->name;
    row.kind = width > 1 ? BRANCH_VECTOR : BRANCH_PROBE;
    row.depth = (uint32_t)loader->path.count;
    row.bits = width;
    if (!open || !add_row(loader, row))
        return;
    row.kind = BRANCH_PROBE;
    row.depth++;
    for (row.pin.bit = width; row.pin.bit-- > 0;)
        add_row(loader, row);
}

void probe_tree_load(struct probe_tree *tree, const struct probes *probes)
{
    struct loader loader = { .tree = tree, .probes = probes, .common = SIZE_MAX, .last = "" };
    size_t count = probes_entry_count(probes);

    for (size_t i = 0; i < count; i++)
        loader.common = MIN(loader.common, common_length(probes_entry(probes, 0)->name,
                                                         probes_entry(probes, i)->name));
    tree->rows.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_listed(probes, i))
            add_entry(&loader, i);
    tree->cursor = MIN(tree->cursor, tree->rows.count - (tree->rows.count > 0));
    free(loader.path.items);
    buffer_free(&loader.name);
}

void probe_tree_free(struct probe_tree *tree)
{
    free(tree->rows.items);
    tree_free(&tree->flipped, free);
    *tree = (struct probe_tree){ 0 };
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(first, second);
}

void probe_tree_fold(struct probe_tree *tree, const struct probes *probes, bool open)
{
    if (tree->rows.count == 0)
        return;

    const struct probe_row *row = &tree->rows.items[tree->cursor];
    struct buffer name = { 0 };

    if (!open && !row->open)
        while (row->depth > 0 && tree->rows.items[tree->cursor].depth >= row->depth)
            tree->cursor--;
    if (row->kind == BRANCH_PROBE || row->open == open)
        return;
    tree->flipped.compare = compare_names;
    if (!tree_add_text(&tree->flipped, full_name(row, probes, &name))) {
        char *kept = tree_find(&tree->flipped, buffer_text(&name));

        tree_remove(&tree->flipped, kept);
        free(kept);
    }
    buffer_free(&name);
    probe_tree_load(tree, probes);
}

const char *probe_tree_label(const struct probe_row *row, const struct probes *probes,
                             struct buffer *out)
{
    struct buffer name = { 0 };

    out->size = 0;
    buffer_printf(out, "%*s%s %s", 2 * (int)MIN(row->depth, 16), "",
                  row->kind == BRANCH_PROBE ? " "
                  : row->open               ? "-"
                                            : "+",
                  full_name(row, probes, &name) + row->from);
    buffer_free(&name);
    return buffer_text(out);
}
