#include "dcu/sources/soft/mapping.h"

#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The mapping that this thread is in. A signal handler can be told in no other way. */
static _Thread_local struct mapping *volatile touched;
static struct sigaction earlier_action;

/* Puts zeros in place of the file, so that the access that failed can go on. */
static void take_bus_error(int number, siginfo_t *info, void *context)
{
    struct mapping *mapping = touched;

    (void)context;
    if (mapping &&
        (uintptr_t)info->si_addr - (uintptr_t)mapping->region < sizeof *mapping->region &&
        mmap(mapping->region, sizeof *mapping->region, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        mapping->broken = true;
        return;
    }
    sigaction(number, &earlier_action, NULL);
    raise(number);
}

static void catch_bus_errors(void)
{
    sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = take_bus_error, .sa_flags = SA_SIGINFO },
              &earlier_action);
}

bool mapping_open(struct mapping *mapping, int file)
{
    static pthread_once_t caught = PTHREAD_ONCE_INIT;
    struct stat facts;
    void *region = MAP_FAILED;

    pthread_once(&caught, catch_bus_errors);
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
        facts.st_size == sizeof(struct pt_region))
        region = mmap(NULL, sizeof(struct pt_region), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *mapping = (struct mapping){ .region = region == MAP_FAILED ? NULL : region };
    return mapping->region != NULL;
}

void mapping_close(struct mapping *mapping)
{
    if (mapping->region)
        munmap(mapping->region, sizeof *mapping->region);
    mapping->region = NULL;
}

static void *enter(struct mapping *mapping, size_t offset, size_t size)
{
    assert(offset <= sizeof *mapping->region && size <= sizeof *mapping->region - offset);
    touched = mapping;
    atomic_signal_fence(memory_order_seq_cst);
    return (char *)mapping->region + offset;
}

static void leave(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    touched = NULL;
}

void mapping_read(struct mapping *mapping, size_t offset, void *out, size_t size)
{
    const uint64_t *words = enter(mapping, offset, size);

    for (size_t i = size / sizeof *words; i-- > 0;)
        memcpy((char *)out + i * sizeof *words, &(uint64_t){ PT_LOAD(words[i]) }, sizeof *words);
    leave();
}

uint64_t mapping_word(struct mapping *mapping, size_t offset)
{
    uint64_t word = 0;

    mapping_read(mapping, offset, &word, sizeof word);
    return word;
}

void mapping_write(struct mapping *mapping, size_t offset, const void *bytes, size_t size)
{
    uint8_t *place = enter(mapping, offset, size);

    for (size_t i = 0; i < size; i++)
        PT_STORE(place[i], ((const uint8_t *)bytes)[i]);
    leave();
}

bool mapping_replace(struct mapping *mapping, size_t offset, uint64_t expected, uint64_t value)
{
    uint64_t *word = enter(mapping, offset, sizeof *word);
    bool replaced = PT_REPLACE(*word, expected, value);

    leave();
    return replaced;
}

void mapping_ring(struct mapping *mapping)
{
    uint32_t *bell = enter(mapping, REGION_AT(bell), sizeof *bell);

    PT_ADD(*bell, 1);
    syscall(SYS_futex, bell, FUTEX_WAKE, 1, NULL, NULL, 0);
    leave();
}
