#include "signals-lib/names/naming.h"

#include <string.h>

#include "base/words.h"
#include "signals-lib/constant.h"
#include "signals-lib/names/symbols.h"

#define SEPARATORS " \t\r\n,"

static bool check_width(const struct node_word *word, struct error *err)
{
    return word->width <= ISA_WORD_BITS ||
           FAIL(err, "a word with names has up to %d bits, and this has %zu; take a range of it",
                ISA_WORD_BITS, word->width);
}

static bool parse_value(const char *number, const struct node_word *word, uint64_t *out,
                        struct error *err)
{
    struct node_word constant = { 0 };

    /* The first refuses x digits, and the second a number that does not fit. */
    if (!constant_parse(number, &constant, err) ||
        (word && !constant_for_word(number, word, true, &constant, err)))
        return false;
    *out = 0;
    for (size_t bit = 0; bit < (word ? word->width : ISA_WORD_BITS); bit++)
        *out |= (uint64_t)(node_word_bit(&constant, bit) == ISA_HIGH) << bit;
    return true;
}

/* Moves `*at` past a name, and gives it for the caller to free. NULL if a quote is open. */
static char *take_name(const char **at)
{
    const char *start = *at;

    if (*start != '"' && *start != '\'') {
        *at += strcspn(start, SEPARATORS);
        return memory_slice(start, (size_t)(*at - start));
    }

    const char *end = strchr(start + 1, *start);

    *at = end ? end + 1 : start;
    return end ? memory_slice(start + 1, (size_t)(end - start - 1)) : NULL;
}

static bool add_name(struct value_names *names, const char *number, const char *text,
                     const struct node_word *word, struct error *err)
{
    uint64_t value = 0;

    if (!text)
        return FAIL(err, "the name of %.60s has an open quote; close it", number);
    if (!*text)
        return FAIL(err, "%.60s has no name; write one after the colon, as in 0:idle", number);
    if (!parse_value(number, word, &value, err))
        return FAIL_AT(err, "%.60s:%.60s", number, text);
    if (value_names_count(names) == NAMES_LISTED_MAX)
        return FAIL(err, "a list has up to %d names; for addresses, give the ELF file",
                    NAMES_LISTED_MAX);
    return value_names_add(names, (struct value_name){ value, value, value, text }) ||
           FAIL(err, "%.60s is named both \"%.60s\" and \"%.60s\"; keep one", number,
                value_names_find(names, value)->text, text);
}

/* entry: NUMBER (':' | '=') NAME */
static bool add_entry(struct value_names *names, const char **at, const struct node_word *word,
                      struct error *err)
{
    const char *start = *at;
    size_t length = strcspn(start, ":=" SEPARATORS);

    *at += length + strspn(start + length, " \t");
    if (length == 0 || (**at != ':' && **at != '='))
        return FAIL(err,
                    "expected a value and its name, as in 0:idle, but found \"%.*s\"; a name "
                    "with spaces goes in quotes",
                    (int)MIN(strcspn(start, SEPARATORS), 60), start);
    *at += 1 + strspn(*at + 1, " \t");

    const char *name_at = *at;
    char *number = memory_slice(start, length);
    char *text = take_name(at);

    /* In "0: 1:net", the second entry is no name for the first. */
    if (text && strchr(" \t", name_at[-1]) && *name_at == *text && strchr(text, ':'))
        *text = '\0';

    bool ok = add_name(names, number, text, word, err);

    free(number);
    free(text);
    return ok;
}

struct value_names *naming_from_list(const char *list, const struct node_word *word,
                                     struct error *err)
{
    struct value_names *names = value_names_new(NAMES_OF_VALUES);
    bool ok = !word || check_width(word, err);

    while (ok && *(list += strspn(list, SEPARATORS)))
        ok = add_entry(names, &list, word, err);
    if (ok && (value_names_count(names) > 0 ||
               FAIL(err, "there are no names; write such as 0:idle 1:net")))
        return names;
    value_names_free(names);
    return NULL;
}

bool naming_check_list(const char *list, struct error *err)
{
    struct value_names *names = naming_from_list(list, NULL, err);
    bool ok = names != NULL;

    value_names_free(names);
    return ok;
}

struct value_names *naming_from_file(const char *path, enum names_kind kind,
                                     const struct node_word *word, struct error *err)
{
    struct value_names *names = check_width(word, err) ? symbols_load(path, kind, err) : NULL;

    if (!names || value_names_at(names, 0)->first <= low_bits(word->width))
        return names;
    error_set(err,
              "%.200s starts at the address 0x%" PRIx64 ", beyond a word of %zu bits; put the "
              "missing bits in front, as in {16'h0800, pc}",
              path, value_names_at(names, 0)->first, word->width);
    value_names_free(names);
    return NULL;
}

char *naming_parse_path(const char *text, struct error *err)
{
    word_list words = { 0 };
    bool ok = words_split(text, &words, err) &&
              (words.count == 1 ||
               FAIL(err, "symbols takes one ELF file; a name with spaces goes in quotes"));
    char *path = ok ? memory_text(words.items[0]) : NULL;

    words_free(&words);
    return path;
}
