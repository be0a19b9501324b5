/*
 * libFuzzer's entry. FUZZ_TARGET names the target; without it, their names are printed. If
 * FUZZ_SEEDS names a folder, the target's seeds are written there first.
 */
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct target *target;

static void write_seeds(const char *folder)
{
    seed_list seeds = seeds_gather(target);

    for (size_t i = 0; i < seeds.count; i++) {
        char *path = memory_format("%s/%s", folder, seeds.items[i].name);

        fuzz_write(path, fuzz_scan(&seeds.items[i].bytes));
        free(path);
    }
    seeds_free(&seeds);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *name = getenv("FUZZ_TARGET");
    const char *folder = getenv("FUZZ_SEEDS");

    (void)count, (void)arguments;
    for (size_t i = 0; i < fuzz_target_count; i++) {
        if (!name)
            puts(fuzz_targets[i]->name);
        else if (strcmp(name, fuzz_targets[i]->name) == 0)
            target = fuzz_targets[i];
    }
    if (name && !target)
        fprintf(stderr, "there is no fuzz target \"%s\"; docs/testing.md lists them\n", name);
    if (!target)
        exit(name ? 2 : 0);
    if (folder)
        write_seeds(folder);
    fuzz_begin();
    atexit(fuzz_end);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error err;

    fuzz_run(target, bytes, size, &err);
    return 0;
}
