/* Sensors as nodes of a circuit: those of the source, arithmetic on them, and their limits. */
#pragma once

#include "signals-lib/compiler.h"

uint16_t sensors_connect(struct circuit *circuit, const struct probe *probe);
/* `text` is a number, a percentage, or a time, which counts in seconds. */
bool sensors_parse_number(const char *text, double *out, struct error *err);
bool sensors_constant(struct circuit *circuit, const char *text, uint16_t *out, struct error *err);
/* `name` is that of a TERM_OPERATION. */
uint16_t sensors_operate(struct circuit *circuit, const char *name, uint16_t left, uint16_t right);
/* The wire that is high while the last reading of `sensor` meets a TERM_COMPARE. */
bool sensors_compare(struct circuit *circuit, const struct node_word *sensor,
                     const struct term *comparison, uint16_t *out, struct error *err);
