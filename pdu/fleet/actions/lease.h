/*
 * Which replica of a program acts. The lease is one register, which its holder writes anew twice a
 * second, together with the rules' state. Another takes it once it has seen it stand still for
 * three seconds, by its own clock and with the servers there. Every taking raises the token, so
 * that whoever is asked to act can tell a holder that has been replaced, even one that does not
 * know it yet.
 */
#pragma once

#include "pdu/fleet/broker.h"

struct lease;

/* It borrows the broker. */
struct lease *lease_new(struct broker *broker, const char *name, const struct notes *notes);
/* Hands it back, if it is held, so that a standby takes over at once. */
void lease_free(struct lease *lease);

/* Stands by until it has the lease, and gives the last state. Fails at an interrupt too. */
bool lease_take(struct lease *lease, struct buffer *state, struct error *err);
/* Waits until it is sure to be held, and its state is kept. False if it is lost, or at an
 * interrupt. */
bool lease_confirm(struct lease *lease);
bool lease_is_lost(struct lease *lease);
/* What a successor starts from. It is written at once, but not waited for. */
void lease_keep(struct lease *lease, const char *state);
uint64_t lease_token(const struct lease *lease);
/* For how long the servers were away while it stood by. */
uint64_t lease_outage_ns(const struct lease *lease);

/* The token of whoever took that lease last; 0 if nobody has. */
enum broker_result lease_read_token(struct broker *broker, const char *name, uint64_t *token,
                                    struct error *err);
