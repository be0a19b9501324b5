/*
 * The waveform around a program's alerts and failed expects, and the worst cases of its displays.
 * It goes onto the program's own diskette, or the console's. Without one, none of these does
 * anything.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* Retains the signals that the program names and displays, from the cursor on. */
bool program_evidence_follow(struct runtime *runtime, struct error *err);
/* `subject` may be NULL. Both texts are copied. */
void program_evidence_note(struct runtime *runtime, enum moment_kind kind, const char *subject,
                           const char *text, struct time_range time);
/* Between turns; and before the diskette is closed. */
bool program_evidence_tend(struct runtime *runtime, struct error *err);
bool program_evidence_finish(struct runtime *runtime, struct error *err);
