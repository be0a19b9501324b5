#include "tests/soak/vitals.h"

#include <dirent.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/support/test.h"

/* The heap's own unrest, and a console's history, which gains a level each time the run doubles. */
enum { SLACK_KB = 256 };
/* A follower that has caught up also holds the log and index of the volume being written. */
enum { SLACK_DESCRIPTORS = 2 };

static int by_value(const void *a, const void *b)
{
    return COMPARE(((const struct sample *)a)->value, ((const struct sample *)b)->value);
}

/* Of the samples in that quarter, counted from 0; or the next one, if it has none. */
static uint64_t median(const series *samples, uint64_t quarter)
{
    const struct sample *all = samples->items;
    uint64_t span = all[samples->count - 1].place - all[0].place;
    size_t first = 0, count = 1;

    while (all[first].place - all[0].place < span * quarter / 4)
        first++;
    while (first + count < samples->count &&
           all[first + count].place - all[0].place < span * (quarter + 1) / 4)
        count++;

    struct sample *sorted = memory_copy(all + first, count * sizeof *all);

    qsort(sorted, count, sizeof *sorted, by_value);

    uint64_t value = sorted[count / 2].value;

    free(sorted);
    return value;
}

struct trend series_trend(series *samples)
{
    REQUIRE(samples->count > 0, "nothing was read");

    struct trend trend = { median(samples, 1), median(samples, 3) };

    free(samples->items);
    *samples = (series){ 0 };
    return trend;
}

/* The sum of the numbers after each of the keys, in a file of /proc. */
static uint64_t read_numbers(const char *path, const char *const *keys, size_t count)
{
    FILE *file = fopen(path, "re");
    uint64_t sum = 0;
    char line[256];

    while (file && fgets(line, sizeof line, file))
        for (size_t i = 0; i < count; i++)
            if (strncmp(line, keys[i], strlen(keys[i])) == 0)
                sum += strtoull(line + strlen(keys[i]), NULL, 10);
    if (file)
        fclose(file);
    return sum;
}

static uint64_t count_descriptors(pid_t process)
{
    DIR *folder = opendir(label_printf("/proc/%d/fd", process).text);
    uint64_t count = 0;

    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

void vitals_read(struct vitals *vitals)
{
    static const char *const own[] = { "Anonymous:", "Swap:" }; /* not the pages of files */
    uint64_t descriptors = count_descriptors(vitals->process);
    uint64_t memory_kb = read_numbers(label_printf("/proc/%d/smaps_rollup", vitals->process).text,
                                      own, COUNT_OF(own));
    clockid_t clock = 0;
    struct timespec used;

    if (memory_kb == 0 || clock_getcpuclockid(vitals->process, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return;

    uint64_t used_ns = (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;

    ARRAY_PUSH(vitals->memory_kb, (struct sample){ used_ns, memory_kb });
    ARRAY_PUSH(vitals->descriptors, (struct sample){ used_ns, descriptors });
}

bool vitals_are_flat(struct vitals *vitals)
{
    size_t count = vitals->memory_kb.count;
    double seconds = count ? (double)vitals->memory_kb.items[count - 1].place / 1e9 : 0;
    struct trend memory = series_trend(&vitals->memory_kb);
    struct trend descriptors = series_trend(&vitals->descriptors);
    bool flat = memory.late <= memory.early + SLACK_KB &&
                descriptors.late <= descriptors.early + SLACK_DESCRIPTORS;

    print_message("  %-16s %6" PRIu64 " -> %6" PRIu64 " kB  %2" PRIu64 " -> %2" PRIu64
                  " descriptors  %5.1f s of processor%s\n",
                  vitals->name, memory.early, memory.late, descriptors.early, descriptors.late,
                  seconds, flat ? "" : "  GROWS");
    return flat;
}

pid_t vitals_child(pid_t parent)
{
    return (pid_t)read_numbers(label_printf("/proc/%d/task/%d/children", parent, parent).text,
                               (const char *[]){ "" }, 1);
}
