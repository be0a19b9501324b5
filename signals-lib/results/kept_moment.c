#include "signals-lib/results/kept_moment.h"

char *moment_error_subject(enum bus_error error, const char *bus)
{
    return memory_format("%s on %s", bus_error_name(error), bus);
}

struct kept_moment kept_moment_copy(const struct kept_moment *moment)
{
    struct kept_moment copy = *moment;

    copy.subject = memory_text(moment->subject ? moment->subject : "");
    copy.text = memory_text(moment->text ? moment->text : "");
    copy.rows = (word_list){ 0 };
    return copy;
}

void kept_moment_free(struct kept_moment *moment)
{
    free(moment->subject);
    free(moment->text);
    words_free(&moment->rows);
}

void kept_moment_list_free(kept_moment_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        kept_moment_free(&list->items[i]);
    free(list->items);
    *list = (kept_moment_list){ 0 };
}
