/* What Tab offers at the : prompt. */
#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/hosting.h"

static void offer(word_list *out, const char *start, const char *prefix, const char *name)
{
    char *word = memory_format("%s%s", prefix, name);

    if (text_starts_with(word, start))
        words_add(out, word);
    free(word);
}

void orders_complete(const struct desk *desk, const char *before, const char *start, word_list *out)
{
    const struct scope *scope = &desk->session.station.scope;
    before += strspn(before, " \t");

    struct label first = label_printf("%.*s", (int)MIN(strcspn(before, " \t"), 20), before);
    enum display_kind kind = display_find_kind(first.text);

    for (size_t i = 0; i < order_count && (!*before || strcmp(first.text, "help") == 0); i++)
        offer(out, start, "", order_table[i].name);
    for (size_t i = 0; i < FRAMES && strcmp(first.text, "show") == 0; i++)
        offer(out, start, "", frame_table[i]->name);
    if (strcmp(first.text, "diagnose") == 0 && !strstr(before, "--inject"))
        offer(out, start, "--", "inject");
    for (size_t i = PART_LINK; i < PARTS && strstr(before, "--inject"); i++)
        offer(out, start, "", part_names[i]);
    for (enum display_option i = 0; i < DISPLAY_OPTIONS && *start == '-'; i++)
        if (kind < DISPLAY_KINDS && display_kind_takes(kind, i))
            offer(out, start, "--", display_option_table[i].name);
    if (*start != '-' && (kind < DISPLAY_KINDS ||
                          text_is_one_of(first.text, "define redefine rename remove clock") ||
                          (*before && hosting_wants(desk, before))))
        choices_complete(scope, start, out);
    if (*start && (!*before || strcmp(first.text, "help") == 0 || hosting_wants(desk, before)))
        hosting_complete(desk, start, out);
}
