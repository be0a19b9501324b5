#include "base/offers.h"

#include <string.h>

#include "base/text.h"

/* The word at the cursor may well have a quote open. */
static char *unquote(const char *word)
{
    word_list parts = { 0 };
    struct error ignored;

    words_split(word, &parts, &ignored);

    char *plain = memory_text(parts.count == 1 ? parts.items[0] : word);

    words_free(&parts);
    return plain;
}

struct offers offers_begin(char *const *words, size_t count)
{
    struct offers offers = { .typed = unquote(count ? words[count - 1] : ""), .file_at = SIZE_MAX };

    for (size_t i = 0; i + 1 < count; i++)
        ARRAY_PUSH(offers.before, unquote(words[i]));
    if (text_starts_with(offers.typed, "--") && strchr(offers.typed, '='))
        offers.skipped = strcspn(offers.typed, "=") + 1;
    return offers;
}

void offers_end(struct offers *offers, struct buffer *out)
{
    if (offers->file_at == SIZE_MAX)
        buffer_add_text(out, "-\n");
    else
        buffer_printf(out, "%zu\n", offers->file_at);
    buffer_add_text(out, buffer_text(&offers->lines));
    words_free(&offers->before);
    free(offers->typed);
    buffer_free(&offers->lines);
}

const char *offers_start(const struct offers *offers)
{
    return offers->typed + offers->skipped;
}

static bool options_have_ended(const struct offers *offers)
{
    for (size_t i = 0; i < offers->before.count; i++)
        if (strcmp(offers->before.items[i], "--") == 0)
            return true;
    return false;
}

bool offers_want_option(const struct offers *offers)
{
    return *offers->typed == '-' && !offers->skipped && !options_have_ended(offers);
}

const char *offers_owner(const struct offers *offers, struct buffer *name)
{
    const char *last = offers->before.count ? offers->before.items[offers->before.count - 1] : "";

    if (options_have_ended(offers))
        return "";
    if (offers->skipped)
        buffer_add(name, offers->typed + 2, offers->skipped - 3);
    else if (text_starts_with(last, "--") && !strchr(last, '='))
        buffer_add_text(name, last + 2);
    return buffer_text(name);
}

static bool has_control(const char *text)
{
    while (*text)
        if (text_is_control(text_next(&text)))
            return true;
    return false;
}

void offers_add(struct offers *offers, const char *prefix, const char *word, const char *about)
{
    char *whole = memory_format("%.*s%s%s", (int)offers->skipped, offers->typed, prefix, word);

    if (text_starts_with(whole, offers->typed) && !has_control(whole))
        buffer_printf(&offers->lines, "%s\t%s\n", whole, about);
    free(whole);
}

void offers_add_choices(struct offers *offers, const char *prefix, const char *choices,
                        const char *about)
{
    while (*choices) {
        size_t length = strcspn(choices, "|");
        char *word = memory_slice(choices, length);

        offers_add(offers, prefix, word, about);
        free(word);
        choices += length + (choices[length] == '|');
    }
}

void offers_add_files(struct offers *offers, const char *prefix)
{
    if (text_starts_with(offers_start(offers), prefix))
        offers->file_at = offers->skipped + strlen(prefix);
}
