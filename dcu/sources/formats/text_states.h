/*
 * Variables whose values are texts, as simulators write a state machine's. Each is a word of
 * TEXT_STATE_BITS, and each text a value with that name. The value follows from the text alone, so
 * all runs and all parts of a file agree: "BUSY/2", as Amaranth writes it, is 2 and is named BUSY,
 * "5" is 5, and any other text is a hash from TEXT_STATE_HASHES on.
 */
#pragma once

#include "base/memory.h"
#include "base/tree.h"
#include "dcu/stream/chunk_writer.h"

/* The texts of one variable and of all together, and the length of one. */
enum { TEXT_STATES_MAX = 4096, TEXT_STATES_TOTAL_MAX = 1 << 18, TEXT_STATE_BYTES_MAX = 250 };

/* All zeros is empty. */
struct text_states {
    struct tree seen;
    ARRAY(uint16_t) counts; /* by lane */
    size_t total;
    bool told;
};

/* Makes it such a variable. The caller gives it its name, its lane and that lane's twin. */
void text_states_describe(struct probe *probe);
/*
 * The value of a text of the variable with that id; one that is new gets its name. False if the
 * variable is unknown instead: the text is empty, or past a limit, which a note then tells of.
 */
bool text_states_value(struct text_states *states, struct chunk_writer *out, uint32_t id,
                       const char *text, size_t length, uint64_t *value);
void text_states_free(struct text_states *states);
