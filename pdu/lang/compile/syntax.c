#include "pdu/lang/compile/syntax.h"

struct syntax *syntax_new(enum syntax_kind kind, struct place place)
{
    struct syntax *node = NEW(struct syntax);

    node->kind = kind;
    node->left_out = kind == SYNTAX_ABSENT;
    node->place = place;
    node->number = RATIO(0, 1);
    return node;
}

void syntax_become(struct syntax *node, enum syntax_kind kind, char *text)
{
    while (node->parts.count > 0)
        syntax_free(node->parts.items[--node->parts.count]);
    free(node->text);
    node->kind = kind;
    node->text = text;
}

void syntax_free(struct syntax *node)
{
    if (!node)
        return;
    syntax_become(node, SYNTAX_ABSENT, NULL);
    free(node->parts.items);
    free(node);
}
