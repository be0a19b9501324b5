/*
 * One thread serves every client, and never waits for any. A client that stalls only falls out of
 * the source's ring; its slave bounds what it can ask for, and gives it one turn in each round.
 */
#include "dcu/server/shared.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "dcu/server/slave.h"
#include "isa/link/socket.h"
#include "isa/link/tty.h"

#define GREETING_NS (10 * NS_PER_S)
#define REOPEN_NS (NS_PER_S / 2)

enum { CLIENTS_MAX = 64, GARBAGE_MAX = 4096 };
enum { WATCH_STOP, WATCH_WAKE, WATCH_LISTENER, WATCH_CLIENTS };

struct client {
    struct slave *slave; /* NULL in a free place */
    uint64_t due_ns;
    uint64_t greet_by_ns;
    struct ucred peer;
};

struct shared {
    const struct shared_settings *settings;
    struct streams streams;
    int listener;       /* the socket; -1 where a serial line is the one client */
    uint64_t reopen_ns; /* when to look for that line again, while it is gone */
    struct client clients[CLIENTS_MAX];
    struct pollfd watch[WATCH_CLIENTS + 2 * CLIENTS_MAX];
};

static struct pollfd *watch_of(struct shared *shared, const struct client *client)
{
    return &shared->watch[WATCH_CLIENTS + 2 * (client - shared->clients)];
}

static struct link *add_client(struct shared *shared, struct client *client, int fd)
{
    *client =
        (struct client){ .slave = slave_new(fd, fd, &shared->streams), .greet_by_ns = UINT64_MAX };
    return slave_link(client->slave);
}

static bool open_line(struct shared *shared, struct error *err)
{
    uint64_t baud = 0;
    int fd = tty_open(shared->settings->path, &baud, err);

    shared->reopen_ns = fd < 0 ? clock_now_ns() + REOPEN_NS : UINT64_MAX;
    if (fd >= 0)
        add_client(shared, shared->clients, fd)->payload_max = TTY_PAYLOAD_MAX;
    return fd >= 0;
}

static void accept_client(struct shared *shared, int fd)
{
    struct client *client = shared->clients;
    socklen_t size = sizeof client->peer;

    while (client < shared->clients + CLIENTS_MAX && client->slave)
        client++;
    if (client == shared->clients + CLIENTS_MAX) {
        notes_say(shared->settings->log, "turned a client away: %d are connected", CLIENTS_MAX);
        close(fd);
        return;
    }
    add_client(shared, client, fd)->dropped_max = GARBAGE_MAX; /* a socket damages nothing */
    client->greet_by_ns = clock_now_ns() + GREETING_NS;
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &client->peer, &size);
}

static void drop_client(struct shared *shared, struct client *client, const char *offence)
{
    const struct shared_settings *settings = shared->settings;

    if (shared->listener < 0) {
        notes_say(settings->log, "%s: %s; opening it again", settings->path,
                  offence ? offence : "the line has gone");
        shared->reopen_ns = clock_now_ns() + REOPEN_NS;
    } else if (offence) {
        notes_say(settings->log, "dropped process %d of user %u: %s", client->peer.pid,
                  client->peer.uid, offence);
    }
    slave_free(client->slave);
    client->slave = NULL;
}

static void serve(struct shared *shared, struct client *client)
{
    client->due_ns = slave_serve(client->slave);
    if (slave_link(client->slave)->closed)
        drop_client(shared, client, slave_offence(client->slave));
    else if (!slave_has_master(client->slave) && clock_now_ns() >= client->greet_by_ns)
        drop_client(shared, client, "it sent no greeting");
    else if (!slave_has_master(client->slave))
        client->due_ns = client->greet_by_ns;
}

static void await_work(struct shared *shared)
{
    uint64_t due_ns = shared->reopen_ns;

    for (struct client *client = shared->clients; client < shared->clients + CLIENTS_MAX;
         client++) {
        struct pollfd *watch = watch_of(shared, client);

        watch[0] = watch[1] = (struct pollfd){ .fd = -1 };
        if (client->slave) {
            link_watch(slave_link(client->slave), watch);
            due_ns = MIN(due_ns, client->due_ns);
        }
    }
    poll(shared->watch, COUNT_OF(shared->watch), clock_timeout_ms(due_ns));
}

static void serve_round(struct shared *shared)
{
    eventfd_t ignored = 0;
    bool fed = eventfd_read(shared->streams.wake, &ignored) == 0;
    int newcomer = shared->watch[WATCH_LISTENER].revents
                       ? accept4(shared->listener, NULL, NULL, SOCK_CLOEXEC)
                       : -1;

    for (struct client *client = shared->clients; client < shared->clients + CLIENTS_MAX;
         client++) {
        const struct pollfd *watch = watch_of(shared, client);

        if (client->slave && (watch[0].revents || watch[1].revents ||
                              client->due_ns <= (fed ? UINT64_MAX - 1 : clock_now_ns())))
            serve(shared, client);
    }
    if (newcomer >= 0)
        accept_client(shared, newcomer);
    if (clock_now_ns() >= shared->reopen_ns)
        open_line(shared, &(struct error){ 0 });
}

static bool has_masters(const struct shared *shared)
{
    for (size_t i = 0; i < CLIENTS_MAX; i++)
        if (shared->clients[i].slave && slave_has_master(shared->clients[i].slave))
            return true;
    return false;
}

static bool serve_all(struct shared *shared, int stop, struct error *err)
{
    const struct shared_settings *settings = shared->settings;
    enum outcome source = OUTCOME_BUSY;

    if (!streams_serve(&shared->streams, settings->source, &settings->options, settings->outputs,
                       err) ||
        (shared->listener < 0 && !open_line(shared, err)))
        return false;
    shared->watch[WATCH_STOP] = (struct pollfd){ .fd = stop, .events = POLLIN };
    shared->watch[WATCH_WAKE] = (struct pollfd){ .fd = shared->streams.wake, .events = POLLIN };
    shared->watch[WATCH_LISTENER] = (struct pollfd){ .fd = shared->listener, .events = POLLIN };
    while (!shared->watch[WATCH_STOP].revents && (source == OUTCOME_BUSY || has_masters(shared))) {
        await_work(shared);
        serve_round(shared);
        source = stream_outcome(shared->streams.served, err);
    }
    if (source == OUTCOME_DONE)
        notes_say(settings->log, "%s has ended", settings->source);
    return source != OUTCOME_FAULT;
}

static bool open_listener(struct shared *shared, struct error *err)
{
    const struct shared_settings *settings = shared->settings;

    if (tty_is_named(settings->path))
        return !settings->group ||
               FAIL(err, "--group is for a socket, and %s is a serial port; leave it out",
                    settings->path);
    shared->listener = socket_listen(settings->path, settings->group, err);
    return shared->listener >= 0;
}

bool shared_run(const struct shared_settings *settings, int stop, struct error *err)
{
    struct shared shared = { .settings = settings, .listener = -1, .reopen_ns = UINT64_MAX };

    if (!streams_init(&shared.streams, err))
        return false;

    bool ok = open_listener(&shared, err) && serve_all(&shared, stop, err);

    if (shared.listener >= 0) {
        unlink(settings->path);
        close(shared.listener);
    }
    for (size_t i = 0; i < CLIENTS_MAX; i++)
        slave_free(shared.clients[i].slave);
    streams_free(&shared.streams);
    return ok;
}
