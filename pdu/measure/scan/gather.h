/* The first two steps of a scan. */
#pragma once

#include "pdu/measure/scan/scan.h"

/* Chooses the lines of the scan's stretch, and gives each the unit of its place, which traces it.
 */
bool scan_choose_lines(struct scan *scan, const struct scan_request *request, struct error *err);
/* Reads until it has enough of their edges. */
bool scan_gather(struct scan *scan, const struct scan_request *request, struct error *err);

/*
 * For choosing: how many edges each of those probes has in as much of a file as is read in a
 * moment. The caller frees them. A fault is left for the scan itself to meet.
 */
uint64_t *scan_survey(const struct scan *scan, struct origin_settings settings, const id_list *ids);
