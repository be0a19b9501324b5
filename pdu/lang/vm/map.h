/*
 * Maps. The items of a map's list are its keys and values in turn, in the order in which the keys
 * came, and a hash table leads to them. A removal leaves a hole, of two unset items.
 */
#pragma once

#include "pdu/lang/vm/value.h"

struct value map_new(void);
size_t map_count(struct value map);
/* Its keys and values in turn, without holes; borrowed until it changes. */
const struct value *map_pairs(struct value map);

/* Fails unless the value can be a key, which those of the next three must. */
bool map_check_key(struct value key, struct error *err);
/* Where its value is, until the map changes; or NULL. */
struct value *map_find(struct value map, struct value key);
/* Takes the key out, and gives its value; or none. */
struct value map_take(struct value map, struct value key);
/* Both are borrowed. */
bool map_put(struct value map, struct value key, struct value item, struct error *err);
/* Puts in all of `more`, which must not hold the map. */
bool map_merge(struct value map, struct value more, struct error *err);
