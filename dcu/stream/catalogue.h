/*
 * What a source says of itself: its description, once it is open, and the append-only list of
 * its probes. The source's thread writes, and any other may read.
 */
#pragma once

#include "dcu/stream/chunk.h"
#include "isa/record.h"

struct catalogue;

struct catalogue *catalogue_new(void);
void catalogue_free(struct catalogue *catalogue);

/* These copy their texts. */
void catalogue_add(struct catalogue *catalogue, const struct probe *probe);
/* Names a value of the vector with that id, before any chunk has it. The first name stays. */
void catalogue_name_value(struct catalogue *catalogue, uint32_t id, uint64_t value,
                          const char *text);
void catalogue_describe(struct catalogue *catalogue, const struct source_info *info);
/* The source could not be opened. Does nothing once it has been described. */
void catalogue_fail(struct catalogue *catalogue, const struct error *failure);

/* Starved until the source is open. The description lives as long as the catalogue. */
enum outcome catalogue_info(struct catalogue *catalogue, const struct source_info **out,
                            struct error *err);
size_t catalogue_size(struct catalogue *catalogue);
/* Whether `id` lies among the probes' ids. */
bool catalogue_has(struct catalogue *catalogue, uint64_t id);
/* The probe that is high while this one is unknown; 0 if it never is. */
uint32_t catalogue_twin(struct catalogue *catalogue, uint32_t id);
uint64_t catalogue_job_classes(struct catalogue *catalogue, uint32_t id);
/* Adds the name records that have come since the first `*sent` bytes, and counts them in. */
void catalogue_list_names(struct catalogue *catalogue, size_t *sent, struct buffer *out);
/* Adds one page of probe records. */
void catalogue_list(struct catalogue *catalogue, uint64_t first, struct buffer *out);
