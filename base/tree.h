/* A set of items that the C library keeps in order. */
#pragma once

#include "base/base.h"

/* With `root` NULL it is empty. */
struct tree {
    void *root;
    int (*compare)(const void *first, const void *second);
};

/* The item that equals `key`, or NULL. */
void *tree_find(const struct tree *tree, const void *key);
void tree_add(struct tree *tree, void *item);
void tree_remove(struct tree *tree, const void *item);
/* For a set of texts, which may start as all zeros. It adds a copy; false if it was there. */
bool tree_add_text(struct tree *tree, const char *text);
bool tree_has_text(const struct tree *tree, const char *text);
/* Leaves it empty. */
void tree_free(struct tree *tree, void (*free_item)(void *item));
