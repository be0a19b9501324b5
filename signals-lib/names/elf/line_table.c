/*
 * Source lines, from DWARF. A line's code may lie in many runs of addresses, which all have the
 * first one's start as their key. A file is called by its last name, unless two share that.
 */
#include <string.h>

#include "base/memory.h"
#include "base/tree.h"
#include "signals-lib/names/elf/reader.h"

struct run {
    uint64_t start, end;
    const char *path;
    int line;
};

/* What was first seen under a text: the path of a file's last name, or the key of a line. */
struct first {
    char *text;
    const char *path;
    bool shared;
    uint64_t key;
};

struct reader {
    const struct value_names *symbols;
    ARRAY(struct run) runs;
    uint64_t doubtful; /* the present unit's lines before this address are */
    struct tree files, keys;
    struct value_names *names;
};

static int compare_firsts(const void *first, const void *second)
{
    return strcmp(((const struct first *)first)->text, ((const struct first *)second)->text);
}

static void free_first(void *item)
{
    free(((struct first *)item)->text);
    free(item);
}

/* Adds `new`, unless its text is there already. It takes the text over. */
static struct first *first_of(struct tree *tree, struct first new)
{
    struct first *first = tree_find(tree, &new);

    if (first)
        free(new.text);
    else
        tree_add(tree, first = memory_copy(&new, sizeof new));
    return first;
}

static struct first *file_of(struct reader *reader, const char *path)
{
    return first_of(&reader->files,
                    (struct first){ .text = memory_text(basename(path)), .path = path });
}

/* A function that the linker dropped keeps its lines, at address 0, where real code may be too. */
static int notice_dropped(Dwarf_Die *function, void *context)
{
    struct reader *reader = context;
    const struct value_name *real = value_names_find(reader->symbols, 0);
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;

    if (libdw.dwarf_lowpc(function, &start) == 0 && start == 0 &&
        libdw.dwarf_highpc(function, &end) == 0 && !(real && real->last + 1 == end))
        reader->doubtful = MAX(reader->doubtful, MAX(end, 1));
    return DWARF_CB_OK;
}

static void add_unit(struct reader *reader, Dwarf_Die *unit)
{
    Dwarf_Lines *lines = NULL;
    size_t count = 0;

    if (libdw.dwarf_getsrclines(unit, &lines, &count) != 0)
        return;
    reader->doubtful = 0;
    libdw.dwarf_getfuncs(unit, notice_dropped, reader, 0);
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *line = libdw.dwarf_onesrcline(lines, i);
        struct run run = { .path = libdw.dwarf_linesrc(line, NULL, NULL) };
        bool ends = true;

        libdw.dwarf_lineendsequence(line, &ends);
        libdw.dwarf_lineno(line, &run.line);
        libdw.dwarf_lineaddr(line, &run.start);
        libdw.dwarf_lineaddr(libdw.dwarf_onesrcline(lines, i + 1), &run.end);

        const struct value_name *function = value_names_find(reader->symbols, run.start);

        if (ends || !run.path || run.line <= 0 || run.start >= run.end || !function ||
            run.start < reader->doubtful ||
            (run.start == reader->doubtful && run.start != function->first))
            continue;

        struct first *file = file_of(reader, run.path);

        file->shared |= strcmp(file->path, run.path) != 0;
        run.end = MIN(run.end - 1, function->last) + 1;
        ARRAY_PUSH(reader->runs, run);
    }
}

static int compare_runs(const void *first, const void *second)
{
    return COMPARE(((const struct run *)first)->start, ((const struct run *)second)->start);
}

/* It takes the text over. */
static void add_name(struct reader *reader, uint64_t start, uint64_t end, char *text)
{
    const struct first *first =
        first_of(&reader->keys, (struct first){ .text = text, .key = start });

    value_names_add(reader->names, (struct value_name){ start, end - 1, first->key, first->text });
}

static void name_addresses(struct reader *reader)
{
    const struct run *run = reader->runs.items;
    const struct run *end = run + reader->runs.count;

    qsort(reader->runs.items, reader->runs.count, sizeof *run, compare_runs);
    for (size_t i = 0; i < value_names_count(reader->symbols); i++) {
        const struct value_name *function = value_names_at(reader->symbols, i);
        uint64_t at = function->first;

        for (; run < end && run->start <= function->last; run++) {
            if (run->start < at)
                continue;
            if (run->start > at)
                add_name(reader, at, run->start, memory_text(function->text));
            add_name(
                reader, run->start, at = run->end,
                memory_format("%s:%d",
                              file_of(reader, run->path)->shared ? run->path : basename(run->path),
                              run->line));
        }
        if (at <= function->last)
            add_name(reader, at, function->last + 1, memory_text(function->text));
    }
}

struct value_names *elf_read_lines(Elf *elf, const struct value_names *symbols)
{
    struct reader reader = { .symbols = symbols,
                             .files.compare = compare_firsts,
                             .keys.compare = compare_firsts,
                             .names = value_names_new(NAMES_OF_LINES) };
    Dwarf *dwarf = libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    while (dwarf && libdw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
        add_unit(&reader, &root);
    if (reader.runs.count > 0)
        name_addresses(&reader);
    tree_free(&reader.files, free_first);
    tree_free(&reader.keys, free_first);
    free(reader.runs.items);
    libdw.dwarf_end(dwarf);
    return reader.names;
}
