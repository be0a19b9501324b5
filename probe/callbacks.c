/*
 * Sensors and actuators, and the thread that calls them. It is started only for a program that has
 * one, takes no signals, and reads the sensors at its own pace, whether or not anyone is watching.
 */
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "probe/region.h"

#define READING_NS UINT64_C(50000000)

enum { WORDS_MAX = 64 };

struct callback {
    struct pt_slot *slot;
    double (*read)(void *context);
    bool (*act)(void *context, int count, const char *const words[]);
    void *context;
    bool limited;
    double limit;
};

/* The handles are these, by slot; the last is for those that got none, and is never called. */
static struct callback callbacks[PT_SLOTS + 1];
/* Guards them and `running`. It is let go during a callback, which may take the program's locks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static const struct callback *running;
static pthread_t caller; /* of that one */
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static bool started, leaving;

/* These two stand around a call, with the lock held outside them. The call is made from the copy.
 */
static struct callback begin_call(const struct callback *callback)
{
    struct callback copy = *callback;

    running = callback;
    caller = pthread_self();
    pthread_mutex_unlock(&lock);
    return copy;
}

static void end_call(void)
{
    pthread_mutex_lock(&lock);
    running = NULL;
    pthread_cond_broadcast(&returned);
}

static void read_sensor(const struct callback *sensor)
{
    struct callback copy = begin_call(sensor);
    struct pt_slot *slot = copy.slot;
    double value = copy.read(copy.context);
    uint64_t bits = 0;

    end_call();

    memcpy(&bits, &value, sizeof bits);
    PT_STORE(slot->totals.sum, bits);
    PT_ADD(slot->totals.count, 1);
    pt_raise(slot, sensor->limited && value > sensor->limit, PT_THRESHOLD);
}

static void read_sensors(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < PT_SLOTS && !PT_LOAD(leaving); i++)
        if (callbacks[i].read && PT_LEVEL_OF(&callbacks[i].slot->wire) != PT_OFF)
            read_sensor(&callbacks[i]);
    pthread_mutex_unlock(&lock);
}

/* The mailbox is another process's work, so nothing in it is taken on trust. */
static bool run_actuator(const struct pt_mailbox *mailbox)
{
    char text[PT_WORDS_BYTES + 1] = "";
    const char *words[WORDS_MAX + 1] = { NULL };
    size_t index = PT_LOAD(mailbox->slot);
    size_t size = PT_LOAD(mailbox->size);
    int count = 0;

    if (index >= PT_SLOTS || size > PT_WORDS_BYTES)
        return false;
    memcpy(text, mailbox->words, size);
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
        if (count == WORDS_MAX)
            return false;
        words[count++] = text + at;
    }
    pthread_mutex_lock(&lock);

    struct callback copy = begin_call(&callbacks[index]);
    bool success = copy.act && copy.act(copy.context, count, words);

    end_call();

    pthread_mutex_unlock(&lock);
    return success;
}

static void answer_mail(struct pt_mailbox *mailbox)
{
    uint64_t posted = pt_in_phase(PT_LOAD(mailbox->state), PT_POSTED);

    if (PT_REPLACE(mailbox->state, posted, pt_in_phase(posted, PT_RUNNING)))
        PT_STORE(mailbox->state,
                 pt_in_phase(posted, run_actuator(mailbox) ? PT_SUCCEEDED : PT_FAILED));
}

static void *serve(void *unused)
{
    struct pt_region *region = pt_own_region;

    pthread_setname_np(pthread_self(), "probetop");
    for (uint64_t due_ns = 0; !PT_LOAD(leaving);) {
        uint32_t bell = PT_LOAD(region->bell);
        uint64_t now_ns = pt_read_clock(CLOCK_MONOTONIC);

        if (now_ns >= due_ns) {
            due_ns = now_ns + READING_NS;
            read_sensors();
        }
        answer_mail(&region->mailbox);

        struct timespec due = { (time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000) };

        syscall(SYS_futex, &region->bell, FUTEX_WAIT_BITSET, bell, &due, NULL,
                FUTEX_BITSET_MATCH_ANY);
    }
    return unused;
}

static void start(void)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    started = pthread_create(&thread, NULL, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
}

/* No callback starts while the program's objects are being destroyed. */
static void leave(void)
{
    PT_STORE(leaving, true);
}

/* The thread may have held the lock, and is not in the child. */
static void in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    returned = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    running = NULL;
}

static void prepare(void)
{
    pthread_atfork(NULL, NULL, in_child);
    atexit(leave);
}

/* With the lock held. Only that very callback is waited for, and not by itself. */
static void replace(struct callback *callback, struct callback wanted)
{
    int cancelling = 0;

    *callback = (struct callback){ .slot = wanted.slot };
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    while (running == callback && !pthread_equal(caller, pthread_self()))
        pthread_cond_wait(&returned, &lock);
    pthread_setcancelstate(cancelling, &cancelling);
    *callback = wanted;
}

/* A fork in another thread may hold libc's list of handlers while it waits for the region. */
static void *install(enum pt_kind kind, const char *name, struct callback wanted)
{
    int error = errno;

    pthread_once(&prepared, prepare);
    pt_region_enter();
    wanted.slot = pt_region_slot(kind, NULL, name);
    if (!started && pt_own_region)
        start();
    pt_region_on_fork(start);
    pt_region_leave(error);

    struct callback *callback = &callbacks[pt_region_index(wanted.slot)];

    pthread_mutex_lock(&lock);
    replace(callback, wanted);
    PT_STORE(wanted.slot->owners, 1);
    pthread_mutex_unlock(&lock);
    return callback;
}

static void remove_callback(struct callback *callback)
{
    if (!callback)
        return;
    pthread_mutex_lock(&lock);
    replace(callback, (struct callback){ .slot = callback->slot });
    PT_STORE(callback->slot->owners, 0);
    pt_raise(callback->slot, false, PT_THRESHOLD);
    pthread_mutex_unlock(&lock);
}

struct pt_sensor *pt_sensor(const char *name, double (*read)(void *context), void *context)
{
    return install(PT_KIND_SENSOR, name, (struct callback){ .read = read, .context = context });
}

void pt_sensor_limit(struct pt_sensor *sensor, double limit)
{
    struct callback *callback = (struct callback *)sensor;

    pthread_mutex_lock(&lock);
    callback->limited = true;
    callback->limit = limit;
    PT_STORE(callback->slot->limited, true);
    pthread_mutex_unlock(&lock);
}

void pt_sensor_free(struct pt_sensor *sensor)
{
    remove_callback((struct callback *)sensor);
}

struct pt_actuator *pt_actuator(const char *name,
                                bool (*act)(void *context, int count, const char *const words[]),
                                void *context)
{
    return install(PT_KIND_ACTUATOR, name, (struct callback){ .act = act, .context = context });
}

void pt_actuator_free(struct pt_actuator *actuator)
{
    remove_callback((struct callback *)actuator);
}
