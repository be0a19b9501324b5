/* The first two steps of a scan. */
#pragma once

#include "pdu/measure/scan/scan.h"

/* Chooses the lines of the scan's stretch, and gives each the unit of its place, which traces it.
 */
bool scan_choose_lines(struct scan *scan, const word_list *signals, struct error *err);
/* Reads until it has enough of their edges. */
bool scan_gather(struct scan *scan, const struct scan_request *request, struct error *err);
