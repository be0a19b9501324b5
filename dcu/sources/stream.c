#include "dcu/sources/stream.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dcu/sources/io/input.h"
#include "isa/source_files.h"

#define LIVE_BACKLOG (UINT64_C(32) << 20)

struct stream {
    struct streams *owner;
    char *name, *files;
    const char *address; /* the name without its scheme */
    const struct source_driver *driver;
    struct stat file; /* when it was opened */
    struct source_options options;
    struct chunk_writer writer;
    pthread_t thread;
    size_t users;
    bool outputs_refused;
    _Atomic enum outcome outcome;
    struct error failure; /* the driver's, until the outcome is set */
};

bool streams_init(struct streams *streams, struct error *err)
{
    *streams = (struct streams){ .wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC) };
    return streams->wake >= 0 || FAIL(err, "cannot make an eventfd: %s", strerror(errno));
}

void streams_free(struct streams *streams)
{
    for (size_t i = 0; i < streams->shared.count; i++)
        stream_close(streams->shared.items[i]);
    free(streams->shared.items);
    close(streams->wake);
}

static void *run_driver(void *context)
{
    struct stream *stream = context;
    struct chunk_writer *out = &stream->writer;
    bool ok = stream->driver->run(stream->address, &stream->options, out, &stream->failure);

    if (!ok && chunk_writer_is_cut(out)) /* which is most likely the cause */
        error_prefix(&stream->failure, "%s", out->cut.text);
    chunk_writer_end(out, ok ? NULL : &stream->failure);
    if (ok)
        stream->failure = out->cut;
    stream->outcome = ok && !chunk_writer_is_cut(out) ? OUTCOME_DONE : OUTCOME_FAULT;
    eventfd_write(out->wake, 1);
    return NULL;
}

static void free_stream(struct stream *stream)
{
    ring_free(stream->writer.ring);
    catalogue_free(stream->writer.catalogue);
    if (stream->writer.stop >= 0)
        close(stream->writer.stop);
    free(stream->files);
    free(stream->name);
    free(stream);
}

static struct stat file_status(const char *path)
{
    struct stat status;

    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0
               ? status
               : (struct stat){ 0 };
}

static struct stream *start_stream(struct streams *streams, const char *name,
                                   const struct source_options *options, bool live,
                                   struct error *err)
{
    struct stream *stream = NEW(struct stream);

    stream->owner = streams;
    stream->name = memory_text(name);
    stream->files = source_files_identify_all(name);
    stream->driver = source_find_driver(stream->name, &stream->address);
    stream->options = *options;
    stream->users = 1;
    stream->outcome = OUTCOME_BUSY;

    bool capture = stream->driver->kind == SOURCE_FILE;
    bool piped = capture && !input_is_file(stream->address);
    /* To its readers such a file is a pipe; but whoever opens it again gets it from its start. */
    bool followed = capture && *options->hints.values[HINT_FOLLOW];
    enum source_kind own_kind = piped || followed ? SOURCE_PIPE : stream->driver->kind;
    enum source_kind kind = live ? SOURCE_LIVE : own_kind;
    uint64_t backlog = options->backlog || kind != SOURCE_LIVE ? options->backlog : LIVE_BACKLOG;

    if (!source_is_shared(kind))
        stream->file = file_status(stream->address);
    stream->writer = (struct chunk_writer){
        .ring = ring_new(kind == SOURCE_LIVE, backlog, streams->wake),
        .catalogue = catalogue_new(),
        .kind = kind,
        .paced = live && (own_kind == SOURCE_FILE || own_kind == SOURCE_SIMULATED),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .grain = options->grain ? options->grain : UINT64_MAX,
        .wake = streams->wake,
        .stop = eventfd(0, EFD_CLOEXEC),
    };
    if (kind == SOURCE_FILE)
        ring_batch(stream->writer.ring);

    int failure =
        stream->writer.stop < 0 ? errno : pthread_create(&stream->thread, NULL, run_driver, stream);

    if (failure) {
        error_set(err, "%s: cannot start reading it: %s", name, strerror(failure));
        free_stream(stream);
        return NULL;
    }
    if (piped || kind == SOURCE_LIVE)
        ARRAY_PUSH(streams->shared, stream_share(stream));
    return stream;
}

bool streams_serve(struct streams *streams, const char *name, const struct source_options *options,
                   bool outputs_allowed, struct error *err)
{
    struct stream *stream = start_stream(streams, name, options, true, err);

    if (!stream)
        return false;
    stream->outputs_refused = !outputs_allowed;
    streams->served = stream;
    stream->users--; /* the list of shared streams keeps it */
    return true;
}

/* A device that would not open may be there by now, so it is tried anew. */
static bool can_join(struct stream *stream, const char *name)
{
    const struct source_info *info = NULL;

    return strcmp(stream->name, name) == 0 &&
           (stream->writer.kind != SOURCE_LIVE ||
            catalogue_info(stream->writer.catalogue, &info, &(struct error){ 0 }) != OUTCOME_FAULT);
}

struct stream *stream_open(struct streams *streams, const char *name,
                           const struct source_options *options, struct error *err)
{
    if (streams->served)
        return stream_share(streams->served);
    for (size_t i = 0; i < streams->shared.count; i++)
        if (can_join(streams->shared.items[i], name))
            return stream_share(streams->shared.items[i]);
    return start_stream(streams, name, options, false, err);
}

struct stream *stream_reopen(const struct stream *stream, struct error *err)
{
    const struct stat *then = &stream->file;
    struct stat now = file_status(stream->address);
    bool untouched = now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
                     now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;

    /* A simulation that still runs adds to its dump. */
    if (now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
        (untouched || now.st_size > then->st_size))
        return start_stream(stream->owner, stream->name, &stream->options, false, err);
    error_set(err,
              "%s has changed since it was opened, so no more of it can be read; open it again",
              stream->name);
    return NULL;
}

struct stream *stream_share(struct stream *stream)
{
    stream->users++;
    return stream;
}

void stream_close(struct stream *stream)
{
    if (!stream || --stream->users > 0)
        return;
    chunk_writer_stop(&stream->writer);
    pthread_join(stream->thread, NULL);
    free_stream(stream);
}

bool stream_picks_lanes(const struct stream *stream)
{
    return stream->writer.kind == SOURCE_FILE && stream->writer.picks_lanes;
}

bool stream_demand(struct stream *stream, const struct demand *demand)
{
    if (stream->writer.kind != SOURCE_FILE)
        return true;

    const struct demand *given = ring_demand(stream->writer.ring, demand);

    return given->from <= demand->from &&
           (demand_has_lanes_of(given, demand) || !stream_picks_lanes(stream));
}

enum outcome stream_outcome(struct stream *stream, struct error *err)
{
    enum outcome outcome = stream->outcome;

    if (outcome == OUTCOME_FAULT)
        *err = stream->failure;
    return outcome;
}

bool stream_output(struct stream *stream, uint32_t probe, bool level, struct error *err)
{
    if (stream->outputs_refused)
        return FAIL(err, "this DCU lets no client set outputs; start it with --allow-outputs");
    return chunk_writer_output(&stream->writer, probe, level, err);
}

enum outcome stream_order(struct stream *stream, struct order *order, struct error *err)
{
    if (!stream->outputs_refused)
        return chunk_writer_order(&stream->writer, order, err);
    error_set(
        err, "this DCU lets no client call actuators or set levels; start it with --allow-outputs");
    return OUTCOME_FAULT;
}

/* A live source goes on while its past is read, so that gets as much again. A pipe may be short. */
bool stream_look_back(struct stream *stream, uint64_t samples, struct error *err)
{
    const struct chunk_writer *out = &stream->writer;
    bool live = out->kind == SOURCE_LIVE;
    u128 bytes = (u128)samples * out->sample_size;

    if (stream->owner->served || !source_is_shared(out->kind))
        return true;
    if (live && bytes > memory_allowance())
        return FAIL(err,
                    "so much of the past takes %sB, over an eighth of the memory; ask for less, "
                    "lower the rate, or allow it with --backlog",
                    units_brief((double)bytes).text);
    bytes = MIN(live ? 2 * bytes : bytes, memory_allowance());
    ring_keep_at_least(out->ring, (uint64_t)bytes + LIVE_BACKLOG);
    return true;
}

uint64_t stream_origin_ns(const struct stream *stream)
{
    return stream->writer.origin_ns;
}

const char *stream_files(const struct stream *stream)
{
    return stream->files;
}

struct catalogue *stream_catalogue(struct stream *stream)
{
    return stream->writer.catalogue;
}

struct ring *stream_ring(struct stream *stream)
{
    return stream->writer.ring;
}
