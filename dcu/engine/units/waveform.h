/* The unit that logs the rows of a waveform, and answers questions about them. */
#pragma once

#include "dcu/engine/units/unit.h"

/* The most that one may be given. */
#define WAVEFORM_BYTES_MAX (UINT64_C(1) << 30)

struct unit *waveform_unit_new(const struct instruction *in, struct error *err);
/* For a ROW whose nodes are defined. The caller then adds its list to the unit's lines. */
bool waveform_unit_add_row(struct unit *unit, const struct panel *panel,
                           const struct instruction *in, struct error *err);

/* These are for CELLS, FIRST, LAST and DIGEST. The last two need the first. */
bool waveform_unit_check(const struct unit *unit, const struct instruction *in, struct error *err);
/* Between blocks. */
void waveform_unit_send_cells(struct unit *unit, const struct instruction *in);
/* For the others. */
struct record waveform_unit_answer(const struct unit *unit, const struct instruction *in);
