/* What to write instead of a habit from C, Python or the shell. Both give NULL for no such. */
#pragma once

#include "pdu/lang/compile/lexer.h"

/* For a token that is out of place, after the one at `last`. */
const char *hint_for_token(struct place last, struct token token);
/* For a name that has turned out to mean nothing. */
const char *hint_for_word(const char *word);
