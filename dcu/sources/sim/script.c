#include "dcu/sources/sim/script.h"

#include <ctype.h>
#include <string.h>

#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"

enum { LINE_MAX = 2000, LINES_READ_MAX = 100000, NAME_MAX = 64, VARIABLES_MAX = 1000 };

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

bool script_open(struct script *script, const char *text, struct error *err)
{
    *script = (struct script){ .text = memory_text(text), .err = err };

    char *rest = script->text;

    for (char *line; (line = lines_next(&rest));) {
        if (script->lines.count == LINES_READ_MAX) {
            script->line = LINES_READ_MAX + 1;
            return FAIL(err, "the file is over the limit of %d lines; shorten it", LINES_READ_MAX);
        }
        line[lines_comment_at(line, '#')] = '\0';
        ARRAY_PUSH(script->lines, text_trim(line));
    }
    return true;
}

void script_close(struct script *script)
{
    script_unbind(script, 0);
    free(script->variables.items);
    words_free(&script->words);
    buffer_free(&script->expanded);
    free(script->lines.items);
    free(script->text);
}

void script_blame(struct script *script, const char *path)
{
    if (script->setting)
        error_prefix(script->err, "with your setting of %s", script->setting);
    if (script->caller)
        error_prefix(script->err, "as done by line %zu", script->caller);
    error_prefix(script->err, "%s:%zu", path, script->line);
}

void script_bind(struct script *script, const char *name, const char *value, const char *setting)
{
    ARRAY_PUSH(script->variables, { memory_text(name), memory_text(value), setting });
}

void script_unbind(struct script *script, size_t count)
{
    while (script->variables.count > count) {
        struct variable *last = &script->variables.items[--script->variables.count];

        free(last->name);
        free(last->value);
    }
}

const struct variable *script_variable(const struct script *script, const char *name)
{
    for (size_t i = script->variables.count; i-- > 0;)
        if (strcmp(script->variables.items[i].name, name) == 0)
            return &script->variables.items[i];
    return NULL;
}

static bool no_such_variable(const struct script *script, const char *name)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; i < script->variables.count; i++)
        suggestion_consider(&near, script->variables.items[i].name);
    if (near.best)
        return FAIL(script->err, "$%.64s has no value; did you mean $%s?", name, near.best);
    return FAIL(script->err, "$%.64s has no value; write \"parameter %.64s = VALUE\" above", name,
                name);
}

/* variable: "$" NAME | "${" NAME "}" | "$$". `*at` is just past the dollar. */
static bool expand_variable(struct script *script, const char **at)
{
    bool braced = **at == '{';
    size_t length = strspn(*at + braced, NAME_CHARACTERS);

    if (**at == '$') {
        buffer_add(&script->expanded, (*at)++, 1);
        return true;
    }
    if (length == 0 || (braced && (*at)[length + 1] != '}'))
        return FAIL(script->err, "a $ needs a name; write $NAME or ${NAME}, or $$ for a dollar");

    char *name = memory_slice(*at + braced, length);
    const struct variable *variable = script_variable(script, name);

    if (variable) {
        buffer_add_text(&script->expanded, variable->value);
        script->setting = variable->setting ? variable->setting : script->setting;
    } else {
        no_such_variable(script, name);
    }
    *at += length + (braced ? 2 : 0);
    free(name);
    return variable != NULL;
}

static bool expand(struct script *script, const char *at)
{
    script->expanded.size = 0;
    while (*at && script->expanded.size <= LINE_MAX) {
        if (*at++ != '$')
            buffer_add(&script->expanded, at - 1, 1);
        else if (!expand_variable(script, &at))
            return false;
    }
    return script->expanded.size <= LINE_MAX ||
           FAIL(script->err, "the line is over the limit of %d bytes; shorten it", LINE_MAX);
}

bool script_next_line(struct script *script)
{
    words_free(&script->words);
    script->next_word = 0;
    script->form = script->setting = NULL;
    while (script->words.count == 0 && script->line < script->lines.count) {
        const char *line = script->lines.items[script->line++];

        if (++script->lines_read > LINES_READ_MAX)
            return FAIL(script->err,
                        "the model is over the limit of %d lines, counting each use of a routine "
                        "and each value of a pick; use fewer of those",
                        LINES_READ_MAX);
        if (!expand(script, line) ||
            !words_split(buffer_text(&script->expanded), &script->words, script->err))
            return false;
    }
    return true;
}

static struct label first_word(const char *line)
{
    return label_printf("%.*s", (int)strcspn(line, " \t"), line);
}

bool script_unclosed(struct script *script, size_t line)
{
    return FAIL(script->err, "expected \"end\" to close the \"%s\" of line %zu",
                first_word(script->lines.items[line - 1]).text, line);
}

bool script_skip_block(struct script *script, const char *openers)
{
    size_t opened = script->line;

    for (size_t depth = 1; depth > 0;) {
        if (script->line == script->lines.count)
            return script_unclosed(script, opened);

        struct label word = first_word(script->lines.items[script->line++]);

        depth += *word.text && text_is_one_of(word.text, openers);
        depth -= strcmp(word.text, "end") == 0;
    }
    return true;
}

const char *script_peek(const struct script *script)
{
    return script->next_word < script->words.count ? script->words.items[script->next_word] : NULL;
}

bool script_accept(struct script *script, const char *word)
{
    const char *next = script_peek(script);
    bool found = next && strcmp(next, word) == 0;

    script->next_word += found;
    return found;
}

bool script_expected(struct script *script, const char *what)
{
    const char *next = script_peek(script);

    if (next)
        return FAIL(script->err, "expected %s, not \"%.64s\"; write: %s", what, next, script->form);
    return FAIL(script->err, "%s is missing; write: %s", what, script->form);
}

bool script_end_of_line(struct script *script)
{
    return !script_peek(script) || script_expected(script, "the end of the line");
}

const char *script_word(struct script *script, const char *what)
{
    const char *word = script_peek(script);

    if (word)
        script->next_word++;
    else
        script_expected(script, what);
    return word;
}

static const char *take_name(struct script *script, const char *characters, const char *described)
{
    const char *name = script_word(script, "a name");

    if (!name || (*name && !isdigit((unsigned char)*name) && *name != '.' &&
                  !name[strspn(name, characters)] && strlen(name) <= NAME_MAX))
        return name;
    error_set(script->err, "\"%.80s\" is not a name; use up to %d %s, starting with a letter", name,
              NAME_MAX, described);
    return NULL;
}

const char *script_name(struct script *script)
{
    return take_name(script, NAME_CHARACTERS ".", "letters, digits, underscores and dots");
}

const char *script_variable_name(struct script *script)
{
    if (script->variables.count < VARIABLES_MAX)
        return take_name(script, NAME_CHARACTERS, "letters, digits and underscores");
    error_set(script->err, "over the limit of %d parameters and arguments; use fewer",
              VARIABLES_MAX);
    return NULL;
}
