/*
 * A program's shared memory. An input is a run of patches: a byte that picks a part of the region,
 * a byte that picks a word of it, and 8 bytes for that word. A part that there is not stands for a
 * look by the DCU, and so does the end.
 */
#include <string.h>
#include <sys/mman.h>

#include "dcu/sources/soft/process.h"
#include "tests/fuzz/trial.h"

enum { HEADER, SLOTS, ENTRIES, LAST_ENTRIES, LOOK, PATCH_BYTES = 10, LOOKS_MAX = 8 };

static const size_t parts[] = {
    [HEADER] = 0,
    [SLOTS] = REGION_AT(slots),
    [ENTRIES] = REGION_AT(entries),
    [LAST_ENTRIES] = sizeof(struct pt_region) - 256 * sizeof(uint64_t),
};

/* What the driver would hold. It is left out, since it looks only every 10 ms. */
struct viewer {
    struct chunk_writer out;
    struct event_queue queue;
    struct process *process;
    struct tree names;
};

static void look(struct viewer *viewer)
{
    uint64_t now_ns = clock_now_ns();

    if (!viewer->process)
        viewer->process = process_open(&(struct look){ .folder = AT_FDCWD,
                                                       .pattern = "*",
                                                       .names = &viewer->names,
                                                       .since_ns = viewer->out.origin_ns },
                                       "region", &viewer->queue);
    process_poll(viewer->process, now_ns, &viewer->queue);
    event_queue_release(&viewer->queue, MIN(viewer->process->known_ns, now_ns));
}

static void patch(struct viewer *viewer, struct scanner input, uint8_t *region)
{
    size_t looks = 0;

    for (const uint8_t *at; looks < LOOKS_MAX && (at = scanner_bytes(&input, PATCH_BYTES));) {
        if (at[0] < LOOK)
            memcpy(region + parts[at[0]] + at[1] * sizeof(uint64_t), at + 2, sizeof(uint64_t));
        else
            look(viewer), looks++;
    }
    look(viewer);
}

static bool run(struct scanner input, struct error *err)
{
    struct viewer viewer = { .out = { .ring = ring_new(true, 64 << 20, -1),
                                      .catalogue = catalogue_new(),
                                      .kind = SOURCE_LIVE,
                                      .grain = UINT64_MAX,
                                      .wake = -1,
                                      .stop = -1,
                                      .origin_ns = clock_now_ns() },
                             .queue = { .out = &viewer.out } };
    int file = open("region", O_RDWR | O_CREAT | O_EXCL, 0600);

    INSIST(ftruncate(file, sizeof(struct pt_region)) == 0 && flock(file, LOCK_EX) == 0,
           "cannot make the region");

    uint8_t *region = mmap(NULL, sizeof(struct pt_region), PROT_WRITE, MAP_SHARED, file, 0);
    struct ring_reader *reader = ring_join(viewer.out.ring, &(uint64_t){ 0 });
    const struct chunk *chunk = NULL;

    chunk_writer_begin(&viewer.out,
                       (struct source_info){ .format = "",
                                             .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                             .displays = "",
                                             .growing = true },
                       0);
    patch(&viewer, input, region);
    chunk_writer_end(&viewer.out, NULL);
    for (uint64_t tick = 0; ring_read(reader, &chunk, err) == OUTCOME_DONE && chunk;
         tick = chunk->end)
        trial_check_chunk(chunk, tick);

    bool followed = viewer.process->taps.count > 0;

    ring_leave(reader);
    ring_free(viewer.out.ring);
    catalogue_free(viewer.out.catalogue);
    process_free(viewer.process);
    event_queue_free(&viewer.queue);
    tree_free(&viewer.names, free);
    munmap(region, sizeof(struct pt_region));
    close(file);
    unlink("region");
    return followed || FAIL(err, "it has no probes");
}

static void add_patches(struct buffer *out, uint8_t part, size_t offset, const void *bytes,
                        size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        buffer_add_number(out, part | (offset + at) / sizeof(uint64_t) << 8, 2);
        buffer_add(out, (const uint8_t *)bytes + at, sizeof(uint64_t));
    }
}

static void sow(seed_list *seeds)
{
    for (unsigned kind = PT_KIND_WIRE; kind <= PT_KIND_ACTUATOR; kind++) {
        struct buffer *out = seeds_add(seeds, label_printf("kind-%u", kind).text);
        struct pt_header header = { PT_MAGIC, PT_VERSION, 7, 1, "program", 1, 0 };
        struct pt_slot slot = { .kind = (uint8_t)kind, .limited = 1, .owners = 1, .name = "probe" };

        *(uint8_t *)&slot = PT_HISTOGRAM;
        add_patches(out, HEADER, 0, &header, sizeof header);
        for (uint64_t number = 0; number <= PT_NEWS_OVER; number++) {
            struct pt_entry entry = { UINT64_MAX, 1, pt_stamp(number, 0, (enum pt_news)number) };

            slot.totals = (struct pt_totals){ number, number, number, 1000 * number };
            add_patches(out, SLOTS, 0, &slot, offsetof(struct pt_slot, name) + sizeof(uint64_t));
            add_patches(out, ENTRIES, number * sizeof entry, &entry, sizeof entry);
            add_patches(out, HEADER, REGION_AT(head), &(uint64_t){ number + 1 }, sizeof number);
            add_patches(out, LOOK, 0, &number, sizeof number);
        }
    }
    seeds_add(seeds, "bad-empty");
}

const struct target soft_target = { "soft", run, sow };
