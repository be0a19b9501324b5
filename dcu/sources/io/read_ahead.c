/*
 * The two threads pass a few buffers round, and count them with two eventfds. The inputs that the
 * thread reads get a chunk writer of their own, which has no ring: it only stops them, and takes
 * their progress and their reason for a cut, which are passed on in step with the bytes.
 */
#include "dcu/sources/io/read_ahead.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"

enum { SLOTS = 8, SLOT_BYTES = 1 << 17 };

struct slot {
    ssize_t count; /* as input_read() gave it */
    uint32_t progress;
    uint8_t bytes[SLOT_BYTES];
};

struct read_ahead {
    struct input input;
    struct input *source;
    struct chunk_writer out; /* of that */
    struct error failure;
    pthread_t thread;
    bool started;
    int full, empty;       /* a slot stays full until all of it has been given */
    _Atomic size_t filled; /* slots, in all */
    _Atomic size_t emptied;
    size_t given; /* of the present slot */
    struct slot slots[SLOTS];
};

static void *fill_slots(void *context)
{
    struct read_ahead *self = context;

    for (ssize_t count = 1; count > 0 && chunk_writer_wait(&self->out, self->empty);) {
        eventfd_read(self->empty, &(eventfd_t){ 0 });

        struct slot *slot = &self->slots[self->filled % SLOTS];

        count = slot->count = input_read(self->source, slot->bytes, SLOT_BYTES, &self->failure);
        slot->progress = self->out.progress;
        self->filled++;
        eventfd_write(self->full, 1);
    }
    return NULL;
}

static ssize_t read_slots(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct read_ahead *self = (struct read_ahead *)input;

    while (self->filled == self->emptied)
        if (!chunk_writer_wait(input->out, self->full)) {
            error_set(err, "stopped");
            return -1;
        }

    const struct slot *slot = &self->slots[self->emptied % SLOTS];

    input->out->progress = slot->progress;
    if (slot->count < 0)
        *err = self->failure;
    if (slot->count <= 0) {
        if (chunk_writer_is_cut(&self->out))
            input->out->cut = self->out.cut;
        return slot->count;
    }
    size = MIN(size, (size_t)slot->count - self->given);
    memcpy(bytes, slot->bytes + self->given, size);
    self->given += size;
    if (self->given == (size_t)slot->count) {
        self->given = 0;
        self->emptied++;
        eventfd_read(self->full, &(eventfd_t){ 0 });
        eventfd_write(self->empty, 1);
    }
    return (ssize_t)size;
}

static void close_read_ahead(struct input *input)
{
    struct read_ahead *self = (struct read_ahead *)input;

    if (self->started) {
        self->out.stopped = true;
        eventfd_write(self->out.stop, 1);
        pthread_join(self->thread, NULL);
    }
    input_close(self->source);
    /* What befell the file says more than the half line that its parser has met. */
    if (input->followed && chunk_writer_is_cut(input->out) && chunk_writer_is_cut(&self->out))
        input->out->cut = self->out.cut;
    close(self->out.stop);
    close(self->full);
    close(self->empty);
}

bool read_ahead_start(struct input **input, struct error *err)
{
    struct read_ahead *self = memory_aligned(sizeof *self);

    memset(self, 0, offsetof(struct read_ahead, slots));
    self->input = input_within(*input, read_slots, close_read_ahead);
    self->source = *input;
    self->out.stop = eventfd(0, EFD_CLOEXEC);
    self->full = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
    self->empty = eventfd(SLOTS, EFD_CLOEXEC | EFD_SEMAPHORE);
    self->input.pipe = self->source->pipe < 0 ? -1 : self->full;
    for (struct input *layer = self->source; layer; layer = layer->below)
        layer->out = &self->out;
    *input = &self->input;

    int failure = self->out.stop < 0 || self->full < 0 || self->empty < 0
                      ? errno
                      : pthread_create(&self->thread, NULL, fill_slots, self);

    self->started = failure == 0;
    return self->started ||
           FAIL(err, "%s: cannot start reading it: %s", self->input.name, strerror(failure));
}
