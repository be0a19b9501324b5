/* What the reader needs to know of a search; the rest of it is in diskette.h. */
#pragma once

#include "pdu/diskette/diskette.h"

/* As search_new(), for records from anywhere. Of the facts it needs the path, info and plans. */
struct search *search_among(const struct diskette_facts *facts, enum search_kind kind,
                            const char *text, struct error *err);
enum search_kind search_kind_of(const struct search *search);
/* Whether a record of this display could match, which saves decoding those that cannot. */
bool search_concerns(const struct search *search, const struct plan *plan);
/* The quantity that the search is about; NAN where the entry has none. */
double search_value(const struct search *search, const struct entry *entry);
