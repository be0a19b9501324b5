/* The printed picture of a scan. */
#pragma once

#include "signals-lib/scan/findings.h"

/* Adds the title and a row for each finding. Of a large dump, it shows the first of each kind. */
void scan_picture_print(const char *source, const struct stretch *stretch,
                        const finding_list *findings, int width, bool ascii, struct buffer *out);
