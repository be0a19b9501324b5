/* The output that frame 16 shows: the last lines that programs and the prompt have printed. */
#pragma once

#include "pdu/console/orders/orders.h"

/* Any but plain text is a message, and is broken to the frame's width. */
void transcript_add(struct desk *desk, enum role role, const char *text);
/* The oldest ones. */
void transcript_drop(struct program_run *run, size_t lines);
/* Of an alert at that tick. */
void transcript_add_at(struct desk *desk, enum role role, uint64_t tick, const char *text);
/* A desk's session.alert: the text goes there and to the status line. */
void transcript_alert(struct session *session, uint64_t tick, const char *text);
