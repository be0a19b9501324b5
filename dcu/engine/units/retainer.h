/*
 * The retainer holds the recent past of its lines, with the transfers of each that is a bus, so
 * that the PDU can ask for the waveform of something that it has only just heard of. It stands
 * after the panel, so it works alike for every source, signal and sampling clock, and nothing is
 * read twice.
 *
 * Its memory is bounded. Each megabyte that it takes in is a round, at whose end it drops what is
 * over four rounds old. It spares each line's last few hundred changes, and those around the
 * durations that the channel's timers are going to report. It then ends the batch with an empty
 * `excerpt`. So what a record tells of can still be had until the third of those after it.
 */
#pragma once

#include "dcu/engine/units/unit_table.h"

/* NULL where there are too many lines. */
struct unit *retainer_new(struct unit_table *table, const struct panel *panel,
                          const struct instruction *in, struct error *err);
/* EXCERPT. */
bool retainer_send(struct unit *unit, const struct instruction *in, struct error *err);
/* The most that one with so many lines can hold. */
uint64_t retainer_bytes_max(size_t lines);
