#include "base/tree.h"

#include <search.h>
#include <string.h>

#include "base/memory.h"

void *tree_find(const struct tree *tree, const void *key)
{
    void **place = tfind(key, &tree->root, tree->compare);

    return place ? *place : NULL;
}

void tree_add(struct tree *tree, void *item)
{
    tsearch(item, &tree->root, tree->compare);
}

void tree_remove(struct tree *tree, const void *item)
{
    tdelete(item, &tree->root, tree->compare);
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(first, second);
}

bool tree_has_text(const struct tree *tree, const char *text)
{
    return tfind(text, &tree->root, compare_texts) != NULL;
}

bool tree_add_text(struct tree *tree, const char *text)
{
    return !tree_has_text(tree, text) && tsearch(memory_text(text), &tree->root, compare_texts);
}

void tree_free(struct tree *tree, void (*free_item)(void *item))
{
    tdestroy(tree->root, free_item);
    tree->root = NULL;
}
