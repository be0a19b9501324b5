#include "dcu/stream/catalogue.h"

#include <pthread.h>

#include "base/memory.h"

enum { PAGE_BYTES = 60000 };

struct catalogue {
    pthread_mutex_t lock;
    enum outcome state;
    struct source_info info;
    char *format, *displays;
    struct error failure;
    struct buffer records, names; /* ready to send */
    ARRAY(size_t) starts;
    ARRAY(uint64_t) job_classes; /* by id */
    uint64_t id_end;
    ARRAY(uint32_t) twin_distances; /* by lane, in ids; 0 for none */
};

struct catalogue *catalogue_new(void)
{
    struct catalogue *catalogue = NEW(struct catalogue);

    pthread_mutex_init(&catalogue->lock, NULL);
    catalogue->state = OUTCOME_STARVED;
    return catalogue;
}

void catalogue_free(struct catalogue *catalogue)
{
    if (!catalogue)
        return;
    pthread_mutex_destroy(&catalogue->lock);
    buffer_free(&catalogue->records);
    buffer_free(&catalogue->names);
    free(catalogue->starts.items);
    free(catalogue->twin_distances.items);
    free(catalogue->job_classes.items);
    free(catalogue->format);
    free(catalogue->displays);
    free(catalogue);
}

static void add_twins(struct catalogue *catalogue, const struct probe *probe)
{
    uint32_t last = (probe->id + probe_width(probe) - 1) / 64;

    ARRAY_RESERVE(catalogue->twin_distances, last + 1);
    for (uint32_t lane = probe->id / 64; lane <= last; lane++)
        catalogue->twin_distances.items[lane] = probe->unknown - probe->id;
}

void catalogue_add(struct catalogue *catalogue, const struct probe *probe)
{
    uint64_t end = (uint64_t)MAX(probe->id, probe->unknown) +
                   (probe->kind == PROBE_REAL ? probe_real_bits(probe) : probe_width(probe));

    pthread_mutex_lock(&catalogue->lock);
    ARRAY_PUSH(catalogue->starts, catalogue->records.size);
    record_encode(&catalogue->records, &(struct record){ .type = RECORD_PROBE, .probe = *probe });
    if (probe->job_classes) {
        ARRAY_RESERVE(catalogue->job_classes, probe->id + 1);
        catalogue->job_classes.items[probe->id] = probe->job_classes;
    }
    if (probe->kind != PROBE_NUMBER)
        catalogue->id_end = MAX(catalogue->id_end, end);
    if (probe->unknown)
        add_twins(catalogue, probe);
    pthread_mutex_unlock(&catalogue->lock);
}

void catalogue_name_value(struct catalogue *catalogue, uint32_t id, uint64_t value,
                          const char *text)
{
    pthread_mutex_lock(&catalogue->lock);
    record_encode(&catalogue->names,
                  &(struct record){ .type = RECORD_NAME, .name = { id, value, text } });
    pthread_mutex_unlock(&catalogue->lock);
}

void catalogue_list_names(struct catalogue *catalogue, size_t *sent, struct buffer *out)
{
    pthread_mutex_lock(&catalogue->lock);
    if (*sent < catalogue->names.size)
        buffer_add(out, catalogue->names.bytes + *sent, catalogue->names.size - *sent);
    *sent = catalogue->names.size;
    pthread_mutex_unlock(&catalogue->lock);
}

void catalogue_describe(struct catalogue *catalogue, const struct source_info *info)
{
    pthread_mutex_lock(&catalogue->lock);
    catalogue->info = *info;
    catalogue->info.format = catalogue->format = memory_text(info->format);
    catalogue->info.displays = catalogue->displays = memory_text(info->displays);
    catalogue->state = OUTCOME_DONE;
    pthread_mutex_unlock(&catalogue->lock);
}

void catalogue_fail(struct catalogue *catalogue, const struct error *failure)
{
    pthread_mutex_lock(&catalogue->lock);
    if (catalogue->state != OUTCOME_DONE) {
        catalogue->failure = *failure;
        catalogue->state = OUTCOME_FAULT;
    }
    pthread_mutex_unlock(&catalogue->lock);
}

enum outcome catalogue_info(struct catalogue *catalogue, const struct source_info **out,
                            struct error *err)
{
    pthread_mutex_lock(&catalogue->lock);

    enum outcome state = catalogue->state;

    pthread_mutex_unlock(&catalogue->lock);
    if (state == OUTCOME_FAULT)
        *err = catalogue->failure;
    *out = &catalogue->info;
    return state;
}

size_t catalogue_size(struct catalogue *catalogue)
{
    pthread_mutex_lock(&catalogue->lock);

    size_t size = catalogue->starts.count;

    pthread_mutex_unlock(&catalogue->lock);
    return size;
}

bool catalogue_has(struct catalogue *catalogue, uint64_t id)
{
    pthread_mutex_lock(&catalogue->lock);

    bool has = id < catalogue->id_end;

    pthread_mutex_unlock(&catalogue->lock);
    return has;
}

uint32_t catalogue_twin(struct catalogue *catalogue, uint32_t id)
{
    pthread_mutex_lock(&catalogue->lock);

    uint32_t distance =
        id / 64 < catalogue->twin_distances.capacity ? catalogue->twin_distances.items[id / 64] : 0;

    pthread_mutex_unlock(&catalogue->lock);
    return distance ? id + distance : 0;
}

uint64_t catalogue_job_classes(struct catalogue *catalogue, uint32_t id)
{
    pthread_mutex_lock(&catalogue->lock);

    uint64_t classes = id < catalogue->job_classes.capacity ? catalogue->job_classes.items[id] : 0;

    pthread_mutex_unlock(&catalogue->lock);
    return classes;
}

void catalogue_list(struct catalogue *catalogue, uint64_t first, struct buffer *out)
{
    pthread_mutex_lock(&catalogue->lock);
    if (first < catalogue->starts.count) {
        const size_t *starts = catalogue->starts.items;
        size_t next = first + 1;

        while (next < catalogue->starts.count && starts[next] - starts[first] < PAGE_BYTES)
            next++;

        size_t end = next < catalogue->starts.count ? starts[next] : catalogue->records.size;

        buffer_add(out, catalogue->records.bytes + starts[first], end - starts[first]);
    }
    pthread_mutex_unlock(&catalogue->lock);
}
