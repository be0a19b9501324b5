#include "pdu/fleet/tree.h"

#include <search.h>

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

void tree_free(struct tree *tree, void (*free_item)(void *item))
{
    tdestroy(tree->root, free_item);
    tree->root = NULL;
}
