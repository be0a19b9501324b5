/* The HTML that the parts of a page share. Every word of the user's goes through these. */
#pragma once

#include "base/buffer.h"

/* The head, with the style sheet, and the start of the body. */
void page_begin(struct buffer *out, const char *title);
void page_end(struct buffer *out);

/* It is safe in a quoted attribute too. */
void page_add_text(struct buffer *out, const char *text);
/* `class` may be empty. */
void page_add_element(struct buffer *out, const char *tag, const char *class, const char *text);
