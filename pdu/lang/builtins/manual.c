#include "pdu/lang/builtins/manual.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/vm/builtin.h"

enum { LINE_WIDTH = 78 };

static const struct {
    const char *words, *synopsis, *help;
} forms[] = {
    { "let", "let NAME = VALUE", "declare a variable; NAME = VALUE changes it" },
    { "if then elif else", "if C then ... elif C then ... else ... end", "choose" },
    { "while loop break continue", "while C do ... end; loop ... end", "repeat" },
    { "for in", "for X in LIST do ... end; for I in 1..8 do ... end", "go through" },
    { "for in map", "let M = {KEY: VALUE}; for K, V in M do ... end", "a map" },
    { "start", "let M = start spectrum(S); ...; stop(M)", "measure meanwhile" },
    { "func return", "func NAME(A, B) ... return VALUE end", "define a function" },
    { "signal word", "signal NAME = !a & b; word NAME = A[15:0]", "define, as in the library" },
    { "on", "on SIGNAL do ... end", "a rule, for each rise" },
    { "every", "every TIME do ... end", "a rule, for each period" },
    { "when", "when C [for TIME] do ... end", "a rule, tested at each interval" },
    { "finally", "finally do ... end", "run at the end" },
};

static void add_overview(struct buffer *out)
{
    size_t column = 0;

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        buffer_printf(out, "%-51s%s\n", forms[i].synopsis, forms[i].help);
    buffer_add_text(out, "\nhelp NAME explains any of these:\n");
    for (size_t i = 0; i < builtin_count(); i++) {
        const char *name = builtin_at(i)->name;

        if (!builtin_at(i)->synopsis || strchr(name, ' '))
            continue;
        if (column + strlen(name) > LINE_WIDTH) {
            buffer_add_text(out, "\n");
            column = 0;
        }
        buffer_printf(out, "%s%s", column ? " " : "", name);
        column += strlen(name) + 1;
    }
    buffer_add_text(out, "\n");
}

bool manual_explain(const char *word, struct buffer *out)
{
    struct suggestion near = { .typed = word };
    size_t had = out->size;

    if (!*word)
        add_overview(out);
    for (size_t i = 0; *word && i < COUNT_OF(forms); i++)
        if (text_is_one_of(word, forms[i].words))
            buffer_printf(out, "%s: %s.\n", forms[i].synopsis, forms[i].help);
    for (size_t i = 0; *word && i < builtin_count(); i++) {
        const struct builtin *builtin = builtin_at(i);

        if (builtin->synopsis && text_is_one_of(word, builtin->name))
            buffer_printf(out, "%s: %s.\n", builtin->synopsis, builtin->help);
        if (builtin->synopsis)
            suggestion_consider(&near, builtin->name);
    }
    if (out->size > had)
        return true;
    buffer_printf(out, "The language has no such word; %s%s.\n",
                  near.best ? "try help " : "help lists them", near.best ? near.best : "");
    return false;
}
