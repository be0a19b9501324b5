#include "base/words.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void words_add(word_list *words, const char *word)
{
    ARRAY_PUSH(*words, memory_text(word));
}

void words_add_all(word_list *words, const word_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, more->items[i]);
}

void words_free(word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (word_list){ 0 };
}

size_t words_find(const word_list *words, const char *word)
{
    size_t place = 0;

    while (place < words->count && strcmp(words->items[place], word) != 0)
        place++;
    return place;
}

bool words_split(const char *line, word_list *out, struct error *err)
{
    const char *start = line;

    for (line += strspn(line, " \t"); *line; line += strspn(line, " \t")) {
        struct buffer word = { 0 };
        char quote = '\0';

        for (; *line && (quote || !strchr(" \t", *line)); line++) {
            if (*line == '\\' && line[1] && (!quote || (quote == '"' && strchr("\"\\", line[1]))))
                buffer_add(&word, ++line, 1);
            else if (text_is_quote(start, line) && (!quote || *line == quote))
                quote = (char)(quote ? '\0' : *line);
            else
                buffer_add(&word, line, 1);
        }
        ARRAY_PUSH(*out, buffer_text(&word));
        if (quote)
            return FAIL(err, "a quote is left open; close it with %c", quote);
    }
    return true;
}

void words_quote(struct buffer *out, const char *word)
{
    if (out->size > 0)
        buffer_add_text(out, " ");
    if (*word && *word != '#' && !strpbrk(word, " \t\"'\\")) {
        buffer_add_text(out, word);
    } else if (!strchr(word, '\'')) {
        buffer_printf(out, "'%s'", word);
    } else {
        buffer_add_text(out, "\"");
        for (; *word; word++)
            buffer_printf(out, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
        buffer_add_text(out, "\"");
    }
}

bool words_next(struct word_reader *reader)
{
    if (!reader->options_ended && reader->next < reader->count &&
        strcmp(reader->words[reader->next], "--") == 0) {
        reader->options_ended = true;
        reader->next++;
    }
    if (reader->next == reader->count)
        return false;

    const char *word = reader->word = reader->words[reader->next++];
    const char *name = word + 1 + text_starts_with(word, "--");
    bool option = !reader->options_ended && *word == '-' && isalpha((unsigned char)*name);

    snprintf(reader->option, sizeof reader->option, "%.*s", option ? (int)strcspn(name, "=") : 0,
             option ? name : "");
    reader->attached = option && strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    return true;
}

const char *words_value(struct word_reader *reader, const char *synopsis, struct error *err)
{
    if (!synopsis && reader->attached)
        error_set(err, "--%s takes no value; leave \"=%.40s\" out", reader->option,
                  reader->attached);
    else if (!synopsis || reader->attached)
        return synopsis ? reader->attached : "";
    else if (reader->next < reader->count && !text_starts_with(reader->words[reader->next], "--"))
        return reader->words[reader->next++];
    else
        error_set(err, "--%s needs a value: --%s %s", reader->option, reader->option, synopsis);
    return NULL;
}

bool words_refuse_repeat(const struct word_reader *reader, struct error *err)
{
    return FAIL(err, "--%s is given twice; keep the one that you mean", reader->option);
}
