/*
 * The steps of a scan. Each is advanced, without waiting, until it gives MOVE_ENDED. Freeing NULL
 * is fine.
 */
#pragma once

#include "pdu/measure/scan/scan.h"

/* Chooses the lines of the scan's stretch, and gives each the unit of its place, which traces it.
 */
struct chooser *chooser_new(struct scan *scan, struct error *err);
enum move chooser_advance(struct chooser *chooser, struct error *err);
void chooser_free(struct chooser *chooser);

/*
 * For choosing: counts the edges of those probes in as much of a file as is read in a moment. A
 * fault is left for the scan itself to meet.
 */
struct survey *survey_new(const struct scan *scan, const id_list *ids);
enum move survey_advance(struct survey *survey);
uint64_t survey_edges(const struct survey *survey, size_t index);
void survey_free(struct survey *survey);

/* Reads until it has enough edges of the lines. */
struct gatherer *gatherer_new(struct scan *scan, struct error *err);
enum move gatherer_advance(struct gatherer *gatherer, struct error *err);
void gatherer_free(struct gatherer *gatherer);

/* Reads the stretch again, with the real decoders of the scan's findings. */
struct trial *trial_new(struct scan *scan);
enum move trial_advance(struct trial *trial, struct error *err);
void bus_trial_free(struct trial *trial);

/* As feed_call(). */
enum move scan_call(struct feed *feed, struct error *err);
/* For that: the way to the start of the range, for which origin_skip() would wait. */
void scan_emit_approach(struct origin *origin);
