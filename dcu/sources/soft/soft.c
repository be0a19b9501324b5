/*
 * "soft:": the user's programs that link the probe library. Every 10 ms it looks for new files in
 * their folder, reads each program's log and totals, and hands on the time up to which all is
 * known. A program that was not there at one look has done nothing before it, so none is ever late.
 */
#include <string.h>
#include <sys/eventfd.h>

#include "base/text.h"
#include "dcu/sources/io/settings.h"
#include "dcu/sources/soft/orders.h"
#include "dcu/sources/source.h"

#define READING_NS (10 * NS_PER_MS)
#define HURRIED_NS NS_PER_MS
/* Other DCUs get this long to find the file of a program that has ended. */
#define GRACE_NS NS_PER_S
/* An awaited program gets this long to make its probes, before their names are needed. */
#define SETTLING_NS (100 * NS_PER_MS)

struct soft {
    struct chunk_writer *out;
    char *pattern;
    bool one_run;
    int folder;
    DIR *listing;
    bool blind; /* the folder has gone, and no new one can be used */
    process_list processes;
    struct tree names;
    struct event_queue queue;
    bool awaited;       /* a master waits for a call, and must be woken to look again */
    uint64_t listed_ns; /* 0 before the first look at the folder */
};

static bool is_known(const struct soft *soft, const char *file_name)
{
    for (size_t i = 0; i < soft->processes.count; i++)
        if (strcmp(soft->processes.items[i]->file_name, file_name) == 0)
            return true;
    return false;
}

/* The folder may be removed, as by systemd when its user logs out. Programs then make another. */
static void renew_folder(struct soft *soft)
{
    char path[PT_PATH_BYTES];
    struct stat facts;

    if (fstat(soft->folder, &facts) == 0 && facts.st_nlink > 0)
        return;

    int folder = pt_open_folder(path);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);

    if (!listing && !soft->blind)
        event_queue_note(&soft->queue,
                         "new programs cannot be seen: %.300s was removed, and now: %s", path,
                         strerror(errno));
    soft->blind = !listing;
    if (listing) {
        closedir(soft->listing);
        soft->listing = listing;
        soft->folder = folder;
    } else if (folder >= 0) {
        close(folder);
    }
}

static void find_programs(struct soft *soft)
{
    uint64_t now_ns = clock_now_ns();
    struct look look = { .folder = soft->folder,
                         .pattern = soft->pattern,
                         .names = &soft->names,
                         .first = soft->listed_ns == 0,
                         .since_ns = soft->listed_ns ? soft->listed_ns : now_ns };

    if (now_ns - look.since_ns > PT_NEGLECT_S * NS_PER_S)
        event_queue_add(
            &soft->queue,
            (struct soft_event){ .time_ns = look.since_ns, .value = now_ns, .kind = SOFT_ABSENCE });
    rewinddir(soft->listing);
    for (const struct dirent *entry; (entry = readdir(soft->listing));)
        if (text_starts_with(entry->d_name, PT_FILE_PREFIX) && !is_known(soft, entry->d_name))
            ARRAY_PUSH(soft->processes, process_open(&look, entry->d_name, &soft->queue));
    soft->listed_ns = now_ns;
    /* Each time, since a program may have the lock for a moment. */
    flock(soft->folder, LOCK_SH | LOCK_NB);
}

/* What cannot be removed stays on the list, or it would be found anew. */
static bool clean_up_after(struct soft *soft, struct process *process)
{
    if (process->followed) {
        char *prefix = memory_format("%s.", process->name);

        chunk_writer_declare(soft->out, &(struct probe){ .name = prefix, .kind = PROBE_FAREWELL });
        process->followed = false;
        free(prefix);
    }
    return (process->file >= 0 && unlinkat(soft->folder, process->file_name, 0) == 0) ||
           faccessat(soft->folder, process->file_name, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
}

static void forget_the_dead(struct soft *soft)
{
    size_t kept = 0;

    for (size_t i = 0; i < soft->processes.count; i++) {
        struct process *process = soft->processes.items[i];

        if (process->ended_ns != 0 && process->ended_ns + GRACE_NS < soft->listed_ns &&
            clean_up_after(soft, process))
            process_free(process);
        else
            soft->processes.items[kept++] = process;
    }
    soft->processes.count = kept;
}

/* How the programs stand after a round. */
struct round {
    uint64_t known_ns, first_start_ns;
    size_t running;
    bool hurried;
};

static struct round make_round(struct soft *soft, uint64_t reading_ns)
{
    pthread_mutex_lock(&soft->out->lock);
    renew_folder(soft);
    find_programs(soft);

    struct round round = { .known_ns = soft->listed_ns, .first_start_ns = UINT64_MAX };

    for (size_t i = 0; i < soft->processes.count; i++) {
        struct process *process = soft->processes.items[i];

        process_poll(process, reading_ns, &soft->queue);
        if (process->followed)
            round.first_start_ns = MIN(round.first_start_ns, process->started_ns);
        if (!process->followed || process->ended_ns != 0)
            continue;
        round.known_ns = MIN(round.known_ns, process->known_ns);
        round.running++;
        round.hurried |= process->busy;
    }
    forget_the_dead(soft);
    if (soft->awaited)
        eventfd_write(soft->out->wake, 1);
    soft->awaited = false;
    pthread_mutex_unlock(&soft->out->lock);
    return round;
}

static enum outcome obey(void *context, struct order *order, struct error *err)
{
    struct soft *soft = context;

    soft->awaited |= order->words != NULL;
    for (size_t i = 0; i < soft->processes.count; i++) {
        const struct tap *tap = process_find_tap(soft->processes.items[i], order->probe / 64);

        if (tap)
            return orders_obey(soft->processes.items[i], tap, order, err);
    }
    return orders_obey(NULL, NULL, order, err);
}

/* Returns the time for tick 0: now, or for one run that had to be waited for, its start. */
static uint64_t await_start(struct soft *soft)
{
    struct round round = make_round(soft, 0);
    uint64_t opened_ns = soft->listed_ns;

    if (!soft->one_run || round.running > 0)
        return opened_ns;
    while (soft->listed_ns - MIN(soft->listed_ns, round.first_start_ns) < SETTLING_NS &&
           chunk_writer_sleep(soft->out, clock_now_ns() + HURRIED_NS))
        round = make_round(soft, clock_now_ns());
    return CLAMP(round.first_start_ns, opened_ns, soft->listed_ns);
}

/* A reading stands at the last tick of the 10 ms that it is about. */
static void follow(struct soft *soft)
{
    struct chunk_writer *out = soft->out;
    struct round round = { .hurried = true };

    for (uint64_t due = READING_NS; chunk_writer_sleep(
             out, round.hurried ? clock_now_ns() + HURRIED_NS : out->origin_ns + due);) {
        uint64_t tick = chunk_writer_tick_at(out, clock_now_ns());
        bool reads = tick >= due;

        if (reads)
            due = tick - tick % READING_NS + READING_NS;
        round = make_round(soft, reads ? out->origin_ns + due - READING_NS - 1 : 0);
        if (soft->one_run && round.running == 0) {
            event_queue_release(&soft->queue, clock_now_ns());
            return;
        }
        event_queue_release(&soft->queue, MIN(round.known_ns, out->origin_ns + due - 1));
    }
}

/* [PROGRAM][,span=all|run] */
static bool parse_address(struct soft *soft, const char *address, struct error *err)
{
    static const struct setting settings[] = { { "span", "all|run" } };
    size_t length = strcspn(address, ",=");
    const char *value = "all";
    size_t index = 0;

    if (address[length] == '=')
        length = 0;
    soft->pattern = length ? memory_slice(address, length) : memory_text("*");
    if (address[length] &&
        !settings_find(settings, COUNT_OF(settings), address + length + (address[length] == ','),
                       &index, &value, err))
        return FAIL_AT(err, "soft:%.60s", address);
    soft->one_run = strcmp(value, "run") == 0;
    return true;
}

static bool open_folder(struct soft *soft, struct error *err)
{
    char path[PT_PATH_BYTES];

    soft->folder = pt_open_folder(path);
    soft->listing = soft->folder < 0 ? NULL : fdopendir(soft->folder);
    if (soft->listing)
        return true;
    return FAIL(
        err, "soft: cannot use %.300s: %s; mend that, or name another folder in PROBETOP_SHM", path,
        errno == EPERM ? "it must be yours, and closed to others (chmod 700)" : strerror(errno));
}

static bool run(const char *address, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    struct source_info info = { .format = "software probes",
                                .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                .length = TICK_NEVER,
                                .displays = "activity *\n",
                                .growing = true };
    struct soft soft = { .out = out, .queue = { .out = out } };

    if (options->raw || options->rate.num)
        return FAIL(err, "soft: takes neither --raw nor --rate; leave them out");

    bool ok = parse_address(&soft, address, err) && open_folder(&soft, err);

    if (ok) {
        out->origin_ns = await_start(&soft);
        chunk_writer_offer(out, (struct outputs){ .obey = obey, .context = &soft });
        chunk_writer_begin(out, info, 0);
        follow(&soft);
        chunk_writer_offer(out, (struct outputs){ 0 });
    }
    for (size_t i = 0; i < soft.processes.count; i++)
        process_free(soft.processes.items[i]);
    if (ok) {
        pt_sweep(soft.folder);
        closedir(soft.listing);
    }
    free(soft.processes.items);
    tree_free(&soft.names, free);
    free(soft.pattern);
    event_queue_free(&soft.queue);
    return ok;
}

const struct source_driver soft_driver = { .scheme = "soft", .kind = SOURCE_LIVE, .run = run };
