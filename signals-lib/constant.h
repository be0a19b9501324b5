/*
 * Whole numbers as words of constant nodes. They are written as 42, -1, 0x2a and 0b10xx, or in
 * Verilog's way, as 8'hff, 3'd2 and 4'b10xx.
 */
#pragma once

#include "signals-lib/node_word.h"

/* In place of a node: an x digit's bit, which a comparison passes over. */
enum { NODE_ANY = UINT16_MAX };

/* As wide as it says that it is, or else as it must be; signed if it is negative. No x digits. */
bool constant_parse(const char *text, struct node_word *out, struct error *err);
/* False unless it is a whole number from 0 to UINT64_MAX. */
bool constant_to_number(const char *text, uint64_t *out);
/*
 * A number that `word` is compared with, and so must be able to hold. Only in an `equality` may
 * it have x digits, and there hexadecimal and binary give the bits of a signed word.
 */
bool constant_for_word(const char *text, const struct node_word *word, bool equality,
                       struct node_word *out, struct error *err);
