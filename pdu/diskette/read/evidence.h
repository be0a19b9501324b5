/* The evidence of all volumes of a set. What is damaged is left out, and the set notes that. */
#pragma once

#include "pdu/diskette/read/set.h"
#include "pdu/diskette/volume/moment_table.h"

/* In order of time. One that several volumes have is listed once, as it was last seen. */
kept_moment_list set_moments(struct set *set);
void set_each_excerpt(struct set *set, const char *row, excerpt_visitor *visit, void *context);
