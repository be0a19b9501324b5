/* Sensors as nodes of a circuit: those of the source, arithmetic on them, and their limits. */
#pragma once

#include "signals-lib/compiler.h"

/* The kinds of probe that are sensors by themselves. */
#define PROBE_SENSORS (1U << PROBE_SENSOR | 1U << PROBE_REAL)

/* When a word is read: all the time, unless it is `strobed`. */
struct sampling {
    bool strobed;
    uint16_t strobe;
    bool before; /* at the tick before each event */
};

/* That of a real is its mean over time. */
uint16_t sensors_connect(struct circuit *circuit, const struct probe *probe);
/* Of a word, a signal, or the sensor of a real. */
uint16_t sensors_statistic(struct circuit *circuit, enum statistic statistic,
                           const struct node_word *word, struct sampling sampling);
uint16_t sensors_in_units(struct circuit *circuit, uint16_t sensor, enum sensor_units units);
/* Makes a word the sensor of its mean: over time, or if it has a strobe, of its values. */
void sensors_take_mean(struct circuit *circuit, struct node_word *word);
/* Makes the sensor of a real the word of its bits, which is still a `sensor`. False for any other.
 */
bool sensors_take_bits(struct circuit *circuit, struct node_word *sensor);
/* `text` is a number, a percentage, or a time, which counts in seconds. */
bool sensors_parse_number(const char *text, double *out, struct error *err);
bool sensors_constant(struct circuit *circuit, const char *text, uint16_t *out, struct error *err);
/* `name` is that of a TERM_OPERATION. */
uint16_t sensors_operate(struct circuit *circuit, const char *name, uint16_t left, uint16_t right);
/* The wire that is high while a real, or the last reading of `sensor`, meets a TERM_COMPARE. */
bool sensors_compare(struct circuit *circuit, const struct node_word *sensor,
                     const struct term *comparison, uint16_t *out, struct error *err);
/* Adds `text`; or if that is worked out from signals, words and reals, as max(W) is, those. */
void sensors_list_lines(const struct scope *scope, const char *text, word_list *out);
/* The same, and for a bus, the lines that it names. None is added twice. */
void sensors_list_wiring(const struct scope *scope, const char *text, word_list *out);
/* Of a real: ", seen from 0 to 3.3 V", or "" where that is not known. */
struct label sensors_range(const struct probe *probe);
/* False, with a message that says how to make a wire of the real. */
bool sensors_refuse_real(const struct probe *probe, struct error *err);
