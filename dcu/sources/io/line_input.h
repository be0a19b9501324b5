/*
 * Text as whole lines, read in fixed memory. Every kind of line end has become "\n", the last line
 * has one too, and zero bytes have become LINE_FILLER, so a parser can run over the text at hand
 * without looking for its end.
 */
#pragma once

#include "dcu/sources/io/input.h"

#define LINE_BYTES_MAX (1U << 20)
/* This many bytes may be read from any place in the lines at hand. */
#define LINE_OVERREAD 8
/* The end of a file to DOS, which some instruments still append, as others do zero bytes. */
#define LINE_FILLER '\x1a'

/* Set `input`, and `line` to 1; free `text`. */
struct line_input {
    struct input *input;
    struct buffer text;
    char *next, *end; /* the whole lines at hand */
    uint64_t line;    /* the number of the one at `next` */
    bool ended, failed;
    bool unfinished; /* the input ended within its last line */
    bool after_return;
};

/* Keeps the lines at hand, and waits for more. False at the end, and on failure, which is set. */
bool line_input_more(struct line_input *lines, struct error *err);
/*
 * Gathers a head to look at: a quarter of a megabyte, or all that there is, or what a pipe gives
 * within half a second. Unless it is at the end, it gets one more line at least.
 */
bool line_input_gather(struct line_input *lines, struct error *err);
/* Cuts off the next line; NULL at the end, and on failure. `line` then counts the one after it. */
char *line_input_take(struct line_input *lines, struct error *err);

/* Whether the line that ends just before `next` is one that its writer did not finish. */
static inline bool line_input_is_cut(const struct line_input *lines)
{
    return lines->unfinished && lines->next == lines->end;
}
