/* The first part of the page: a card for each trouble, with its waveform. */
#pragma once

#include "pdu/report/report.h"

void trouble_html_add(struct buffer *out, const struct report *report);
