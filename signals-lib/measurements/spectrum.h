/* What the files of the spectrum share, and what its pictures and reports need of its plan. */
#pragma once

#include "signals-lib/results/result.h"

/*
 * A plan's first column is what is timed. Then come --id, each word of --show, and last the key:
 * --by, or the word itself whose values are timed. Each of these is NULL where there is none.
 */
struct spectrum_columns {
    const struct column *id, *shown, *key;
    size_t shown_count;
};

/* In SQL, the place of the key. */
#define SQL_LAST_PLACE "(SELECT d.columns - 1 FROM displays d WHERE d.id = t.display)"

struct spectrum_columns spectrum_columns(const struct plan *plan);
bool spectrum_is_keyed(const struct plan *plan);
bool spectrum_is_of_duties(const struct plan *plan);
/* Whether it has --worst or --shortest. */
bool spectrum_lists(const struct plan *plan);
/* What it times: "widths", "periods", "delays", "durations", "dwells" or "duties". */
const char *spectrum_measures(const struct plan *plan);
/* Reads --bin-start and --bin, and leaves what is not given as it is. */
bool spectrum_parse_bins(const struct display *display, const struct timebase *base,
                         struct ratio *start, struct ratio *bin, struct error *err);

/* The key at that place in the order of their numbers, which may be signed. */
const struct keyed_spectrum *spectrum_key_at(const struct plan *plan,
                                             const struct spectrum_details *details, size_t place);
/* The list of --worst, or of --shortest. The caller frees the items. */
duration_list spectrum_list(const struct plan *plan, const struct spectrum_details *details,
                            enum display_option option);
/* As column_label(), but also for x and for a signal. */
struct label spectrum_value_label(const struct column *column, struct word_value value);
/* A length of so many ticks, or for a spectrum of duties, a percentage. */
struct label spectrum_label(const struct plan *plan, const struct timebase *base, double value,
                            int digits);

/* The bus whose transfers it times, once it has its first column; else NULL. */
const struct bus_use *spectrum_bus(const struct planner *planner);
/* The field of those that a text names, and the one that is their key; BUS_BUSY for none. */
size_t spectrum_bus_field(const struct planner *planner, const char *text);
size_t spectrum_bus_key(const struct planner *planner);
bool spectrum_add_bus_field(struct planner *planner, const char *name, size_t field);

/* The members of its record_class: */
extern const struct result_type spectrum_type, duration_type;
void spectrum_each(struct result *result, result_visitor *visit, void *context);
void spectrum_each_of_run(struct result *result, result_visitor *visit, void *context);
void spectrum_code(struct body *body, const struct plan *plan, struct record *record);
bool spectrum_sum_begin(struct sum *sum, const struct display *display, const struct timebase *base,
                        struct error *err);
bool spectrum_sum_is_exact(const struct sum *sum, const struct record *part);
bool spectrum_sum_add(struct sum *sum, const struct record *record, struct error *err);
void spectrum_sum_finish(struct sum *sum, struct record *out);
void spectrum_sum_clear(struct sum *sum);
void spectrum_move(struct record *record, tick_map *map, const void *context);
void spectrum_rescale_record(struct record *record, struct ratio factor, uint64_t covered);
