#include "signals-lib/names/value_names.h"

#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/words.h"

enum { LISTED_MAX = 12 }; /* in an error */

struct value_names {
    ARRAY(struct value_name) entries; /* in order, and none overlap */
    word_list texts;
    enum names_kind kind;
    atomic_size_t owners;
};

struct value_names *value_names_new(enum names_kind kind)
{
    struct value_names *names = NEW(struct value_names);

    names->kind = kind;
    return value_names_share(names);
}

struct value_names *value_names_share(struct value_names *names)
{
    if (names)
        names->owners++;
    return names;
}

void value_names_free(struct value_names *names)
{
    if (!names || --names->owners > 0)
        return;
    words_free(&names->texts);
    free(names->entries.items);
    free(names);
}

enum names_kind value_names_kind(const struct value_names *names)
{
    return names ? names->kind : NAMES_OF_VALUES;
}

size_t value_names_count(const struct value_names *names)
{
    return names ? names->entries.count : 0;
}

const struct value_name *value_names_at(const struct value_names *names, size_t index)
{
    return index < value_names_count(names) ? &names->entries.items[index] : NULL;
}

/* How many entries end below the value. */
static size_t count_below(const struct value_names *names, uint64_t value)
{
    size_t low = 0;

    for (size_t high = value_names_count(names); low < high;) {
        size_t middle = low + (high - low) / 2;

        if (names->entries.items[middle].last < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *keep_text(struct value_names *names, const char *text)
{
    words_add(&names->texts, text);
    return names->texts.items[names->texts.count - 1];
}

void value_names_rename(struct value_names *names, uint64_t value, const char *text)
{
    names->entries.items[count_below(names, value)].text = keep_text(names, text);
}

bool value_names_add(struct value_names *names, struct value_name name)
{
    size_t place = count_below(names, name.first);
    const struct value_name *next = value_names_at(names, place);

    if (name.last < name.first || (next && next->first <= name.last))
        return false;
    name.text = keep_text(names, name.text);
    ARRAY_RESERVE(names->entries, names->entries.count + 1);
    memmove(names->entries.items + place + 1, names->entries.items + place,
            (names->entries.count++ - place) * sizeof name);
    names->entries.items[place] = name;
    return true;
}

const struct value_name *value_names_find(const struct value_names *names, uint64_t value)
{
    const struct value_name *name = value_names_at(names, count_below(names, value));

    return name && name->first <= value ? name : NULL;
}

const struct value_name *value_names_find_text(const struct value_names *names, const char *text,
                                               const struct value_name *after)
{
    for (size_t i = after ? (size_t)(after - names->entries.items) + 1 : 0;
         i < value_names_count(names); i++)
        if (strcmp(names->entries.items[i].text, text) == 0)
            return &names->entries.items[i];
    return NULL;
}

bool value_names_refuse(const struct value_names *names, const char *word, const char *text,
                        struct error *err)
{
    size_t count = value_names_count(names);
    struct suggestion near = { .typed = text };
    struct buffer remedy = { 0 };

    for (size_t i = 0; i < count; i++)
        suggestion_consider(&near, names->entries.items[i].text);
    if (count == 0)
        buffer_printf(&remedy, "give it some, as in --names '0:%.60s', or write a number", text);
    else if (near.best)
        buffer_printf(&remedy, "did you mean \"%.100s\"?", near.best);
    for (size_t i = 0; !near.best && i < MIN(count, LISTED_MAX); i++)
        buffer_printf(&remedy, "%s%.50s%s", i ? ", " : "its names are ",
                      names->entries.items[i].text,
                      i + 1 == LISTED_MAX && count > LISTED_MAX ? "..." : "");
    error_set(err, "no value of \"%.100s\" is named \"%.100s\"; %s", word, text,
              buffer_text(&remedy));
    buffer_free(&remedy);
    return false;
}
