/*
 * The region starts as private memory, and publishing it maps a file in its place. So the program
 * runs the same code whether or not that works, and its probes keep their addresses across a fork.
 */
#include "probe/region.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { FILE_NAME_BYTES = 64 };

struct pt_region *pt_own_region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static struct pt_slot spare;
static size_t slot_count; /* the region's own copy is for readers */
static enum pt_level first_level = PT_HISTOGRAM;
static bool offered;                    /* this process has tried to publish */
static char file_name[FILE_NAME_BYTES]; /* empty unless it has succeeded */
static char folder_path[PT_PATH_BYTES];
static struct pt_region *for_child;
static void (*restart_after_fork)(void);

static struct pt_region *map_private(void *place)
{
    void *region = mmap(place, sizeof(struct pt_region), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);

    return region == MAP_FAILED ? NULL : region;
}

/* The copy starts its totals afresh, but keeps levels and values. */
static void copy_slots(struct pt_region *to, uint64_t now_ns)
{
    for (size_t i = 0; i < slot_count; i++) {
        const struct pt_slot *slot = &pt_own_region->slots[i];
        uint64_t value = slot->kind == PT_KIND_GAUGE ? PT_LOAD(slot->totals.count) : 0;

        to->slots[i] = (struct pt_slot){
            .wire = { PT_LOAD(slot->wire.level), PT_LOAD(slot->wire.high) },
            .kind = slot->kind,
            .limited = PT_LOAD(slot->limited),
            .cpu_clock = slot->cpu_clock,
            .totals = { .count = value, .sum = value * now_ns },
            .limit_ns = PT_LOAD(slot->limit_ns),
            .overhead_ns = PT_LOAD(slot->overhead_ns),
            .owners = PT_LOAD(slot->owners),
            .made_ns = now_ns,
        };
        memcpy(to->slots[i].name, slot->name, PT_NAME_BYTES);
    }
    to->header.slot_count = (uint32_t)slot_count;
}

/*
 * All its memory is taken now, since a page that a full /dev/shm refuses later would be a SIGBUS.
 * Many kernels give that up at any signal, such as the tick of a timer.
 */
static bool take_memory(int file)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    bool taken = posix_fallocate(file, 0, sizeof(struct pt_region)) == 0;

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return taken;
}
static struct pt_region *map_file(int file)
{
    struct rlimit most;
    void *region = MAP_FAILED;

    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur >= sizeof(struct pt_region) &&
        flock(file, LOCK_EX | LOCK_NB) == 0 && fchmod(file, 0600) == 0 && take_memory(file))
        region = mmap(NULL, sizeof(struct pt_region), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_POPULATE, file, 0);
    return region == MAP_FAILED ? NULL : region;
}

/* Puts `region` where the program's own is. If it cannot, it is released. */
static bool take_place(struct pt_region *region)
{
    if (mremap(region, sizeof *region, sizeof *region, MREMAP_MAYMOVE | MREMAP_FIXED,
               pt_own_region) != MAP_FAILED)
        return true;
    munmap(region, sizeof *region);
    return false;
}

static bool fill_file(int file, uint64_t now_ns)
{
    struct pt_region *region = map_file(file);
    const char *chosen = secure_getenv("PROBETOP_PROGRAM");

    if (!region)
        return false;
    region->header = (struct pt_header){
        .magic = PT_MAGIC, .version = PT_VERSION, .pid = (uint64_t)getpid(), .started_ns = now_ns
    };
    snprintf(region->header.program, PT_PROGRAM_BYTES, "%s",
             chosen && *chosen ? chosen : program_invocation_short_name);
    copy_slots(region, now_ns);
    return take_place(region);
}

/* No descriptor stays open, so the program's own are numbered as they would be without probes. */
static void publish(void)
{
    char draft[FILE_NAME_BYTES];
    uint64_t now_ns = pt_read_clock(CLOCK_MONOTONIC);
    int folder = pt_open_folder(folder_path);

    if (folder < 0)
        return;
    pt_sweep(folder);
    snprintf(draft, sizeof draft, PT_DRAFT_PREFIX "%d-%" PRIu64, getpid(), now_ns);
    snprintf(file_name, sizeof file_name, PT_FILE_PREFIX "%d-%" PRIu64, getpid(), now_ns);

    int file = openat(folder, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file < 0 || !fill_file(file, now_ns) || renameat(folder, draft, folder, file_name) != 0) {
        unlinkat(folder, draft, 0);
        *file_name = '\0';
    }
    if (file >= 0)
        close(file);
    close(folder);
}

/* The memory stays, for threads and destructors that run later. */
__attribute__((destructor)) static void withdraw(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;

    int folder = *file_name ? open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    /* After a chdir() a relative path may lead elsewhere. */
    if (folder >= 0 && faccessat(folder, file_name, F_OK, 0) == 0 && pt_sweep(folder))
        unlinkat(folder, file_name, 0);
    if (folder >= 0)
        close(folder);
    pthread_mutex_unlock(&lock);
}

/* The copy is made before the fork, while the parent has not moved on. */
static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    for_child = pt_own_region ? map_private(NULL) : NULL;
    if (for_child)
        copy_slots(for_child, 0);
}

static void in_parent(void)
{
    if (for_child)
        munmap(for_child, sizeof *for_child);
    pthread_mutex_unlock(&lock);
}

/* The child must not write as its parent, nor keep the parent's file locked. */
static void in_child(void)
{
    if (pt_own_region && !(for_child && take_place(for_child)))
        map_private(pt_own_region);
    offered = false;
    *file_name = '\0';
    pthread_mutex_unlock(&lock);
}

static void prepare(void)
{
    static const char *const levels[] = { "off", "threshold", "summary", "histogram" };
    const char *chosen = secure_getenv("PROBETOP_LEVEL");

    for (enum pt_level level = PT_OFF; chosen && level <= PT_HISTOGRAM; level++)
        if (strcmp(chosen, levels[level]) == 0)
            first_level = level;
    pt_own_region = map_private(NULL);
    pthread_atfork(before_fork, in_parent, in_child);
}

/* A child's log starts with the levels that it has inherited. */
static void restate(void)
{
    for (size_t i = 0; i < slot_count; i++) {
        const struct pt_slot *slot = &pt_own_region->slots[i];
        unsigned level = PT_LEVEL_OF(&slot->wire);

        if (PT_LOAD(slot->wire.high) && level >= (slot->limited ? PT_THRESHOLD : PT_SUMMARY))
            pt_log(slot, PT_NEWS_HIGH, 0);
        if (slot->kind == PT_KIND_GAUGE && level == PT_HISTOGRAM)
            pt_log(slot, PT_NEWS_VALUE, 0);
    }
}

int pt_region_enter(void)
{
    int error = errno;

    pthread_once(&prepared, prepare);
    pthread_mutex_lock(&lock);
    if (offered || !pt_own_region)
        return error;

    int cancelling = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    offered = true;
    publish();
    restate();
    if (restart_after_fork)
        restart_after_fork();
    pthread_setcancelstate(cancelling, &cancelling);
    return error;
}

void pt_region_leave(int error)
{
    pthread_mutex_unlock(&lock);
    errno = error;
}

void pt_region_on_fork(void (*restart)(void))
{
    restart_after_fork = restart;
}

void pt_forked(void)
{
    pt_region_leave(pt_region_enter());
}

struct pt_slot *pt_region_slot(enum pt_kind kind, const char *group, const char *name)
{
    char full[PT_NAME_BYTES] = "";

    if (!pt_own_region)
        return &spare;

    struct pt_slot *slots = pt_own_region->slots;
    int length =
        name ? snprintf(full, sizeof full, "%s%s%s", group ? group : "", group ? "." : "", name)
             : 0;
    bool fits = length > 0 && length < PT_NAME_BYTES;

    for (size_t i = 0; fits && i < slot_count; i++)
        if (slots[i].kind == kind && strncmp(slots[i].name, full, sizeof full) == 0)
            return &slots[i];
    if (!fits || slot_count == PT_SLOTS) {
        PT_ADD(pt_own_region->header.refused, 1);
        return &spare;
    }

    struct pt_slot *slot = &slots[slot_count++];

    slot->wire.level = (unsigned char)first_level;
    slot->kind = (uint8_t)kind;
    slot->made_ns = pt_read_clock(CLOCK_MONOTONIC);
    memcpy(slot->name, full, sizeof full);
    PT_STORE(pt_own_region->header.slot_count, (uint32_t)slot_count);
    return slot;
}

size_t pt_region_index(const struct pt_slot *slot)
{
    return slot == &spare ? PT_SLOTS : (size_t)(slot - pt_own_region->slots);
}
