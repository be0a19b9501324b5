/* Real NATS servers, on free ports of 127.0.0.1. It needs shell_set_up(). */
#pragma once

#include "tests/support/shell.h"

struct server {
    unsigned port, route_port; /* the second is 0 outside a cluster */
    pid_t process;
};

unsigned servers_free_port(void);
/* Starts it, or starts it again, on its own store, and waits until it listens. */
void server_start(struct server *server, const char *options);
/* Starts a cluster, and waits until it has a leader. It sets URL to the address of them all. */
void servers_start_cluster(struct server *servers, size_t count);
void server_start_member(struct server *servers, size_t count, size_t index);

/* cmocka's group set-up: shell_set_up(), and one server, whose address is in SERVER. */
int servers_set_up(void **state);
/* Sets URL to a fleet of that name on that server, which nobody else uses. */
const char *servers_use_fleet(const char *name);

/* Starts "pdu publish SOURCE $URL --node NODE OPTIONS", with its messages in NODE.err. */
pid_t servers_publish(const char *source, const char *node, const char *options);
/* Waits until "pdu nodes" has the text. */
void servers_await_node(const char *text);
/* Checks that a signal's JSON records have no overlap, and no hole but gaps. Returns their count.
 */
unsigned servers_check_unbroken(const char *file, const char *signal, unsigned gaps);
/* Asks JetStream's API, where `subject` follows "$JS.API.", until it agrees. */
void server_request(const struct server *server, const char *subject, const char *text);
