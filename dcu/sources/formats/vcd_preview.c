#include "dcu/sources/formats/vcd_preview.h"

#include <string.h>

#include "base/memory.h"

enum { PREVIEW_BYTES = 1 << 18, PREVIEW_BYTES_MAX = 1 << 26, CHANGE_BYTES = 32 };

struct preview {
    const char *next, *end;
    bool ended; /* the input does, at `end` */
    struct buffer word;
};

/* NULL after the last one that is surely whole. */
static const char *next_word(struct preview *preview)
{
    while (preview->next < preview->end && tokens_is_space(*preview->next))
        preview->next++;

    const char *start = preview->next;

    while (preview->next < preview->end && !tokens_is_space(*preview->next))
        preview->next++;
    preview->word.size = 0;
    buffer_add(&preview->word, start, (size_t)(preview->next - start));
    return preview->next < preview->end || (preview->ended && preview->next > start)
               ? buffer_text(&preview->word)
               : NULL;
}

static void see_timestamp(struct vcd_header *header, const char *word)
{
    struct vcd_time time;

    if (vcd_parse_time(strrchr(word, '#') + 1, &time))
        header->ticks_per_unit = MAX(header->ticks_per_unit, vcd_ticks_per_unit(time));
}

static void see_string(struct dump *dump, struct dump_variable *variable, char *text)
{
    if (!variable || variable->string == STRING_NONE)
        return;
    if (variable->kind == PROBE_WIRE)
        dump_name_string(dump, variable, dump_unescape(text));
    else
        dump_preview_string(variable, text);
}

static void see_changes(struct vcd_header *header, const struct tokens *tokens)
{
    struct preview preview = { .next = tokens->next, .end = tokens->end, .ended = tokens->ended };

    for (const char *word = tokens->text; word; word = next_word(&preview)) {
        if (*word == '#') {
            see_timestamp(header, word);
        } else if (*word && (strchr("bBrRsS", *word) || !word[1])) { /* its code stands apart */
            char *text = (*word | 0x20) == 's' ? memory_text(word + 1) : NULL;
            const char *code = next_word(&preview);

            if (text && code)
                see_string(&header->dump, vcd_codes_find(&header->codes, code), text);
            free(text);
        }
    }
    buffer_free(&preview.word);
}

void vcd_preview_texts(struct vcd_header *header, const struct tokens *tokens)
{
    see_changes(header, tokens);
}

/* Enough for every variable's first value. */
static size_t first_values_size(const struct vcd_codes *codes)
{
    uint64_t size = 0;

    for (size_t i = 0; i < codes->capacity; i++)
        size += codes->places[i].key ? codes->places[i].variable.width + CHANGE_BYTES : 0;
    return MIN(size, PREVIEW_BYTES_MAX);
}

/* Most dumps need no closer look. */
static bool may_have_fractions(const struct tokens *tokens)
{
    for (const char *at = tokens->next; (at = memchr(at, '.', (size_t)(tokens->end - at))); at++) {
        const char *digits = at;

        while (digits > tokens->next && digits[-1] >= '0' && digits[-1] <= '9')
            digits--;
        if (digits > tokens->next && digits < at && digits[-1] == '#')
            return true;
    }
    return strchr(tokens->text, '.') != NULL;
}

bool vcd_preview(struct vcd_header *header, struct tokens *tokens, struct error *err)
{
    size_t size = PREVIEW_BYTES + (header->has_strings ? first_values_size(&header->codes) : 0);

    header->ticks_per_unit = 1;
    if (!tokens_gather(tokens, size, err))
        return false;
    if (header->has_strings || may_have_fractions(tokens))
        see_changes(header, tokens);
    if (header->ticks_per_unit > 1 && !tokens->ended) /* finer fractions may follow */
        header->ticks_per_unit = VCD_TICKS_PER_UNIT_MAX;
    return true;
}
