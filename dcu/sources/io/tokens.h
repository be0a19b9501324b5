/* Text as tokens parted by white space, read in fixed memory, with line numbers for errors. */
#pragma once

#include "dcu/sources/io/input.h"

#define TOKEN_BYTES_MAX ((1U << 20) + 1)

struct tokens {
    struct input *input;
    char *buffer;
    const char *next, *end; /* the text at hand, which a faster loop may take from */
    uint64_t line;          /* of `next` */
    bool ended, failed;
    /* The last token, terminated. */
    struct buffer token;
    const char *text;
    bool cut; /* the input ended in it */
};

static inline bool tokens_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

void tokens_init(struct tokens *tokens, struct input *input);
void tokens_free(struct tokens *tokens);
/* False at the end, and on failure, which sets `failed`. */
bool tokens_next(struct tokens *tokens, struct error *err);
/* Brings `size` bytes to hand; or all that there is, or what a pipe gives within half a second. */
bool tokens_gather(struct tokens *tokens, size_t size, struct error *err);
/* Puts the file and line before the message, and is false. */
bool tokens_fail_here(const struct tokens *tokens, struct error *err);
