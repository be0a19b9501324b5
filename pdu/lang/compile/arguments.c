#include "pdu/lang/compile/arguments.h"

#include <string.h>

static size_t count_names(const struct builtin *builtin)
{
    size_t count = *builtin->names != '\0';

    for (const char *at = builtin->names; *at; at++)
        count += *at == ' ';
    return count;
}

struct label arguments_name(const struct builtin *builtin, size_t index, size_t count)
{
    size_t first = count - count_names(builtin);
    const char *name = builtin->names;

    if (index < first)
        return (struct label){ "" };

    for (; index > first; index--)
        name += strcspn(name, " ") + 1;
    return label_printf("%.*s", (int)strcspn(name, " "), name);
}

bool arguments_given(const struct syntax *call, const char *name)
{
    for (size_t i = 0; i < call->parts.count; i++)
        if (!syntax_part(call, i)->left_out &&
            strcmp(arguments_name(builtin_at(call->index), i, call->parts.count).text, name) == 0)
            return true;
    return false;
}

static bool place_named(struct syntax *call, const struct builtin *builtin, struct syntax *named,
                        struct faults *faults)
{
    for (size_t i = 0; i < call->parts.count; i++) {
        if (strcmp(arguments_name(builtin, i, call->parts.count).text, named->text) != 0)
            continue;
        if (syntax_part(call, i)->kind != SYNTAX_ABSENT)
            return faults_add(faults, named->place, "this is given twice; take one out");
        syntax_free(syntax_part(call, i));
        call->parts.items[i] = named->parts.items[--named->parts.count];
        return true;
    }
    return faults_add(faults, named->place, "%s takes no \"%.40s\"; write %s", builtin->name,
                      named->text, builtin->synopsis);
}

bool arguments_arrange(struct syntax *call, const struct builtin *builtin, struct faults *faults)
{
    const char *letters = builtin->arguments;
    size_t least = strcspn(letters, "/*");
    size_t unnamed = strlen(letters) - !!strchr(letters, '/') - count_names(builtin);
    ARRAY(struct syntax *) named = { 0 };
    size_t given = 0;

    for (size_t i = 0; i < call->parts.count; i++) {
        if (syntax_part(call, i)->kind == SYNTAX_NAMED)
            ARRAY_PUSH(named, syntax_part(call, i));
        else
            call->parts.items[given++] = syntax_part(call, i);
    }
    call->parts.count = given;
    unnamed = strchr(letters, '*') ? given : unnamed;
    while (call->parts.count < unnamed + count_names(builtin))
        ARRAY_PUSH(call->parts, syntax_new(SYNTAX_ABSENT, call->place));

    bool ok = (given >= least && given <= unnamed) ||
              faults_add(faults, call->place, "%s; write %s",
                         given < least ? "something is missing here" : "this has too much",
                         builtin->synopsis);

    for (size_t i = 0; i < named.count; i++) {
        ok = ok && place_named(call, builtin, named.items[i], faults);
        syntax_free(named.items[i]);
    }
    free(named.items);
    return ok;
}
