/* Text that came from outside: stepping through it, showing it safely, and matching it. */
#pragma once

#include "base/buffer.h"

#define TEXT_REPLACEMENT 0xfffdU

/*
 * The character at `*text`, which it moves past. A byte that is not part of valid UTF-8 is taken
 * as Latin-1, so every name has a reading and no two bytes share one.
 */
uint32_t text_next(const char **text);
void text_add(struct buffer *out, uint32_t character);

/* Whether a terminal could take it as a command, or reorder the text around it. */
bool text_is_control(uint32_t character);
/* Adds `text` with each control character, but for newlines if `lines`, written as an escape. */
void text_add_safe(struct buffer *out, const char *text, bool lines);
/* Adds `text` in double quotes, with the escapes of JSON. */
void text_add_quoted(struct buffer *out, const char *text);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *end);
/* Whether `word` is among the `words`, which spaces or bars part. */
bool text_is_one_of(const char *word, const char *words);
/* Whether `at`, in `line`, opens or closes a quote. The mark in Verilog's 8'hff does neither. */
bool text_is_quote(const char *line, const char *at);
/* `*` is any run of characters and `?` any one; brackets are plain, as they are in names. */
bool text_matches(const char *pattern, const char *text);
/* How many typing slips, ignoring case, part two words; large where either is very long. */
size_t text_distance(const char *a, const char *b);
uint64_t text_hash(const void *bytes, size_t size);

/* Picks the likeliest of the words that it is shown, for "did you mean". */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while none is near */
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *word);
