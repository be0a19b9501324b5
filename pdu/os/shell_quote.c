#include "pdu/os/shell_quote.h"

#include <string.h>

void shell_quote(struct buffer *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";

    if (*word && !word[strspn(word, plain)]) {
        buffer_printf(out, " %s", word);
        return;
    }
    buffer_add_text(out, " '");
    for (; *word; word++)
        buffer_printf(out, "%c%s", *word, *word == '\'' ? "\\''" : "");
    buffer_add_text(out, "'");
}
