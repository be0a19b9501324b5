/* A volume's evidence: the tables `moments` and `excerpts`, which an older volume lacks. */
#pragma once

#include "pdu/diskette/volume/db.h"
#include "signals-lib/measurement.h"
#include "signals-lib/results/kept_moment.h"

/* An excerpt as it is stored. Its column is borrowed, and it owns its texts. */
struct packed_excerpt {
    const struct column *column;
    struct time_range time;
    char *names, *body, *transfers;
};

/* Its times are moved by `map`. What is before the tick `from`, which it must outlast, is left out.
 */
struct packed_excerpt excerpt_pack(const struct wave_excerpt *excerpt, uint64_t from, tick_map *map,
                                   const void *context);
/* The room that they take in the file, or a little more. */
uint64_t packed_excerpt_bytes(const struct packed_excerpt *packed);
uint64_t moment_bytes(const struct kept_moment *moment);
void packed_excerpt_free(struct packed_excerpt *packed);

/* Returns its id. */
uint64_t moment_table_add(struct db *db, const struct kept_moment *moment,
                          const struct packed_excerpt *excerpts, size_t count);
void moment_table_drop_excerpts(struct db *db, uint64_t id);
void moment_table_drop(struct db *db, uint64_t id);

/* It takes the moment over. `bytes` is the room that its excerpts take. */
typedef void moment_visitor(void *context, uint64_t id, struct kept_moment moment, uint64_t bytes);

/* These two pass over what is damaged, and then return false. */
bool moment_table_each(struct db *db, moment_visitor *visit, void *context);
bool moment_table_each_excerpt(struct db *db, const char *row, excerpt_visitor *visit,
                               void *context);
