#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

struct buffer *seeds_add(seed_list *seeds, const char *name)
{
    ARRAY_PUSH(*seeds, { .name = memory_text(name) });
    return &seeds->items[seeds->count - 1].bytes;
}

static void add_file(seed_list *seeds, const char *path)
{
    struct buffer *bytes = seeds_add(seeds, strrchr(path, '/') + 1);
    FILE *file = fopen(path, "r");

    INSIST(file, "cannot read %s", path);
    for (size_t count = 1; count > 0; bytes->size += count)
        count = fread(buffer_room(bytes, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
}

seed_list seeds_gather(const struct target *target)
{
    char *pattern = memory_format("tests/fuzz/corpus/%s/*", target->name);
    seed_list seeds = { 0 };
    glob_t found = { 0 };

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_file(&seeds, found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
    if (target->sow)
        target->sow(&seeds);
    return seeds;
}

void seeds_free(seed_list *seeds)
{
    for (size_t i = 0; i < seeds->count; i++) {
        free(seeds->items[i].name);
        buffer_free(&seeds->items[i].bytes);
    }
    free(seeds->items);
}
