/*
 * The memory that a program shares with the DCUs of its user: one file, in a folder that only that
 * user can open. A program that was linked once must be measured by every later DCU, so this layout
 * never changes; another one would get another PT_VERSION.
 *
 * The program writes, and never waits. Any number of DCUs read, each at its own pace, and write
 * only levels and the mailbox. Whatever can change is read and written with atomic operations.
 *
 * The program holds a lock on the file, through its mapping, so the file of a dead one can be
 * locked. Each DCU holds a shared lock on the folder, which tells programs to leave the files of
 * the dead for it to finish. In case it is stopped, they mark those with the sticky bit, and remove
 * the ones that were marked over PT_NEGLECT_S ago.
 */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "probe/probetop.h"

#define PT_MAGIC UINT32_C(0x504f5450) /* "PTOP" */
#define PT_FILE_PREFIX "probes-"
#define PT_DRAFT_PREFIX "draft-"

enum {
    PT_VERSION = 1,
    PT_SLOTS = 1024,
    PT_ENTRIES = 65536,
    PT_NAME_BYTES = 120,
    PT_PROGRAM_BYTES = 32,
    PT_WORDS_BYTES = 1008,
    PT_PATH_BYTES = 4096,
    PT_NEGLECT_S = 10,
};

#define PT_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PT_STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define PT_ADD(place, value) __atomic_fetch_add(&(place), (value), __ATOMIC_ACQ_REL)
#define PT_REPLACE(place, expected, value)                                               \
    __atomic_compare_exchange_n(&(place), &(expected), (value), false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)

enum pt_kind {
    PT_KIND_WIRE = 1,
    PT_KIND_COUNTER,
    PT_KIND_EVENTS,
    PT_KIND_TIMER,
    PT_KIND_GAUGE,
    PT_KIND_SENSOR,
    PT_KIND_ACTUATOR,
};

/*
 * Running totals, which wrap around. A counter has a count, and a timer also a sum of nanoseconds.
 * A gauge has its value as the count, and the sum of each change times its time, so the area under
 * it up to time t is count * t - sum. A sensor has a count of readings, and the last as the sum.
 *
 * Writers raise `begun` before and `done` after, so a reader that finds the two equal around its
 * reading has both totals from one moment.
 */
struct pt_totals {
    uint64_t begun, done, count, sum;
};

/* One probe. `high` is a wire's level, or whether a probe is over its limit. */
struct pt_slot {
    union {
        struct pt_wire wire;
        struct pt_counter counter;
        struct pt_events events;
        struct pt_timer timer;
    };
    uint8_t kind, limited, cpu_clock, unused[3];
    struct pt_totals totals;
    uint64_t limit_ns; /* of a timer */
    union {
        uint64_t overhead_ns; /* of a timer */
        uint64_t untimed;     /* of a gauge: it rises around each change that the sum leaves out */
    };
    uint64_t owners; /* of a gauge, sensor or actuator: 0 once all are freed */
    uint64_t made_ns;
    char name[PT_NAME_BYTES];
};

enum pt_news {
    PT_NEWS_HIGH,  /* the value is the slot's `high` */
    PT_NEWS_VALUE, /* an event's id, a gauge's value or a timer's duration */
    PT_NEWS_OVER,  /* a timer's duration was over its limit */
};

/*
 * A writer takes the next number from `head`, and only then reads the clock. So once a reader has
 * all entries below `head`, it has all that happened before it looked. The stamp is written last.
 */
struct pt_entry {
    uint64_t time_ns, value, stamp;
};

static inline uint64_t pt_stamp(uint64_t number, uint64_t slot, enum pt_news news)
{
    return (number + 1) << 24 | slot << 8 | (uint64_t)news;
}

/* A DCU claims the mailbox, fills it and posts it. The program runs the call, and answers. */
enum pt_phase { PT_IDLE, PT_CLAIMED, PT_POSTED, PT_RUNNING, PT_SUCCEEDED, PT_FAILED };

struct pt_mailbox {
    uint64_t state; /* the time at which the call was made, and in the low byte its phase */
    uint32_t slot, size;
    char words[PT_WORDS_BYTES]; /* each with its terminator */
};

static inline uint64_t pt_in_phase(uint64_t state, enum pt_phase phase)
{
    return (state & ~UINT64_C(0xff)) | (uint64_t)phase;
}

struct pt_header {
    uint32_t magic, version;
    uint64_t pid, started_ns;
    char program[PT_PROGRAM_BYTES];
    uint32_t slot_count, refused; /* probes that there was no slot for */
};

struct pt_region {
    struct pt_header header;
    uint64_t head;
    uint64_t apart[7]; /* so that `head` has its cache line to itself */
    uint32_t bell;     /* a futex, on which the program's thread waits for the mailbox */
    uint32_t spare[15];
    struct pt_mailbox mailbox;
    struct pt_slot slots[PT_SLOTS];
    struct pt_entry entries[PT_ENTRIES];
};

_Static_assert(sizeof(struct pt_slot) == 192 && sizeof(struct pt_region) == 1770688,
               "the layout is published");

static inline uint64_t pt_read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Opens the folder, and makes it if need be. It fails with EPERM if others could get at it. */
static inline int pt_open_folder(char path[PT_PATH_BYTES])
{
    const char *chosen = secure_getenv("PROBETOP_SHM");
    struct stat facts;

    if (chosen && *chosen)
        snprintf(path, PT_PATH_BYTES, "%s", chosen);
    else
        snprintf(path, PT_PATH_BYTES, "/dev/shm/probetop-%u", geteuid());
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return -1;

    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (folder < 0 ||
        (fstat(folder, &facts) == 0 && facts.st_uid == geteuid() && !(facts.st_mode & 077)))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

static inline int pt_open_file(int folder, const char *name)
{
    return openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static inline bool pt_has_ended(int file)
{
    return flock(file, LOCK_SH | LOCK_NB) == 0;
}

static inline bool pt_has_prefix(const char *name, const char *prefix)
{
    while (*prefix && *name == *prefix)
        name++, prefix++;
    return !*prefix;
}

/* Whether a dead program's file has waited long enough for the DCUs. */
static inline bool pt_is_neglected(int file, const struct stat *facts)
{
    if (facts->st_mode & S_ISVTX)
        return time(NULL) - facts->st_mtime > PT_NEGLECT_S;
    if (futimens(file, NULL) == 0)
        fchmod(file, S_ISVTX | 0600);
    return false;
}

/* A draft is locked just after it is made, so only an old one is known to be forsaken. */
static inline void pt_remove_if_ended(int folder, const char *name, bool watched)
{
    bool draft = pt_has_prefix(name, PT_DRAFT_PREFIX);
    int file = draft || pt_has_prefix(name, PT_FILE_PREFIX) ? pt_open_file(folder, name) : -1;
    struct stat facts;

    if (file < 0)
        return;
    if (fstat(file, &facts) == 0 && (!draft || time(NULL) - facts.st_mtime > 60) &&
        pt_has_ended(file) && (!watched || pt_is_neglected(file, &facts)))
        unlinkat(folder, name, 0);
    close(file);
}

/* Removes what dead programs have left and no DCU will want. True if none is watching. */
static inline bool pt_sweep(int folder)
{
    bool watched = flock(folder, LOCK_EX | LOCK_NB) != 0;

    flock(folder, LOCK_UN);

    int copy = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = copy < 0 ? NULL : fdopendir(copy);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        pt_remove_if_ended(folder, entry->d_name, watched);
    if (listing)
        closedir(listing);
    else if (copy >= 0)
        close(copy);
    return !watched;
}
