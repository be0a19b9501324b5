/*
 * The PDU's picture of one channel's panel. Asking for a node emits the instruction that defines
 * it, unless an equal node is there already, or the answer is plain without one.
 */
#pragma once

#include "base/words.h"
#include "isa/bus.h"
#include "signals-lib/probes.h"

typedef ARRAY(uint16_t) node_list;

struct circuit;

struct circuit *circuit_new(void);
void circuit_free(struct circuit *circuit);
/* The instructions that have not been sent yet. Whoever sends them empties it. */
struct buffer *circuit_code(struct circuit *circuit);
/* Fails if a limit was passed since the last check; the nodes asked for since are then void. */
bool circuit_check(struct circuit *circuit, struct error *err);

uint16_t circuit_probe(struct circuit *circuit, const struct probes *probes, struct pin pin);
bool circuit_can_be_unknown(const struct circuit *circuit, const uint16_t *nodes, size_t count);
/* High while any of the nodes is unknown; ISA_LOW where none can be. */
uint16_t circuit_unknown(struct circuit *circuit, const uint16_t *nodes, size_t count);
/* Follows `a`, but is unknown while `off` is high. */
uint16_t circuit_tristate(struct circuit *circuit, uint16_t a, uint16_t off);
uint16_t circuit_not(struct circuit *circuit, uint16_t a);
uint16_t circuit_gate(struct circuit *circuit, enum isa_opcode opcode, uint16_t a, uint16_t b);
/* Any other node: `in` without its first operand, and its list, if it has one. */
uint16_t circuit_node(struct circuit *circuit, struct instruction in, const uint16_t *list,
                      size_t count);

/* A bus, as it was last asked for. */
struct bus_use {
    struct bus_config config;
    char *text;      /* its expression */
    word_list lines; /* the expressions of those that it names, in the order of the bus's row */
    uint16_t node;
};

void bus_use_free(struct bus_use *use);
/* The node that decodes it, and is high during its transfers. It empties `use`. */
uint16_t circuit_bus(struct circuit *circuit, struct bus_use *use, const node_list *lines);
/* Both are borrowed until the circuit changes. NULL past the last, and for a node that is no bus.
 */
const struct bus_use *circuit_bus_at(const struct circuit *circuit, size_t index);
const struct bus_use *circuit_find_bus(const struct circuit *circuit, uint16_t node);

/* Fails if the event comes before its bus gives that strobe's field, which is then the last
 * transfer's. */
bool circuit_check_reading(const struct circuit *circuit, uint16_t strobe, uint16_t event,
                           struct error *err);
/* Fails if the two are high only as one bus gives fields that it never gives together. */
bool circuit_check_meeting(const struct circuit *circuit, uint16_t a, uint16_t b,
                           struct error *err);

/* Whether some node's level depends on its past, as a latch's does. */
bool circuit_has_memory(const struct circuit *circuit);
/* 1 + the id of the one probe whose present level decides all nodes; 0 if there is no such. */
uint64_t circuit_sole_probe(const struct circuit *circuit);
/* Marks nodes as wanted. circuit_sweep() releases all that no wanted node needs. */
void circuit_keep(struct circuit *circuit, const node_list *nodes);
void circuit_sweep(struct circuit *circuit);
