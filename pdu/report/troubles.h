/* What a report opens with: all that went wrong, and then each spectrum's worst case. */
#pragma once

#include "pdu/report/report.h"

/* Fills in the report's list, once the rest of it is complete. It borrows from `moments`. */
void troubles_find(struct report *report, const kept_moment_list *moments);
void troubles_free(trouble_list *troubles);

/* "Failed", "Hang" and so on. */
const char *trouble_kind_name(enum trouble_kind kind);
/* Adds such as "1 hang, 10 bus errors"; or nothing, where nothing went wrong. */
void troubles_add_summary(const struct report *report, struct buffer *out);
