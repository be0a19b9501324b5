/*
 * What each column of a table is: its time, a probe, a word, an analog channel, or of no use. That
 * is settled once, from the headings, the head's values and the user's hints. A later cell that
 * does not fit is refused, and never guessed at.
 */
#pragma once

#include "dcu/sources/formats/comparator.h"
#include "dcu/sources/formats/table/column_stats.h"
#include "dcu/sources/formats/table/heading.h"
#include "dcu/sources/formats/table/preamble.h"

enum role {
    ROLE_OPEN, /* not settled yet */
    ROLE_SKIP,
    ROLE_TIME,
    ROLE_TWIN, /* repeats the time, for the values beside it */
    ROLE_DATE, /* of the time of day in another column */
    ROLE_LOGIC,
    ROLE_WORD,
    ROLE_ANALOG,
};

static inline bool role_holds_values(enum role role)
{
    return role == ROLE_LOGIC || role == ROLE_WORD || role == ROLE_ANALOG;
}

/* A character for each eight bits. */
enum { RADIX_ASCII = 256 };

struct column {
    enum role role;
    uint32_t lane; /* the first of its bits' lanes */
    uint64_t bit;  /* of a probe or an analog channel, in that lane */
    uint32_t width;
    unsigned radix;
    bool radix_is_open; /* it is hex, but no cell so far would read otherwise in another */
    bool reversed;      /* its lowest bit is written first */
    bool dashed;        /* "-" is an unknown bit */
    bool unreadable;    /* its stated radix is not known, or it has names for values */
    bool has_bits;      /* the next `width` columns hold its bits, and are read in its place */
    const struct column *bus; /* of such a bit */
    double step; /* of an analog channel in a converter's steps: the volts of one; else 0 */
    char mark;   /* decimal */
    struct comparator comparator;
    struct label spelled[2]; /* how a probe's cells last said low, and high */
    bool was_high;           /* kept up only outside runs */
    unsigned run;            /* if not 0, this many probes from here on are scanned at one stroke */

    const char *title; /* its heading as written, borrowed from the sheet; may be "" */
    struct heading heading;
    struct column_stats stats;
};

/* An analog channel without a threshold. It has a lane to itself, which holds its value. */
static inline bool column_is_real(const struct column *column)
{
    return column->role == ROLE_ANALOG && !column->comparator.set;
}

struct columns {
    struct column *items;
    size_t count;
    struct column *time, *date; /* either may be NULL */
    struct column *window; /* counts samples from 0 in each stretch that was captured; or NULL */
    bool multi_time;       /* more columns than `time` have that role; see multi_time.h */
    bool split_time;       /* a decimal comma makes two cells of a time, in some rows */
    uint32_t lanes;        /* of the levels; as many again follow for the unknown bits */
    uint32_t first_real;   /* the lanes from this one on are those of reals */
    unsigned stride;       /* bytes from one probe of a run to the next */
    uint64_t pattern;      /* the bytes of a run of zeros */
};

/* What has been found in a table's head, for the steps that build on it. */
struct table_head {
    const char *name;
    struct chunk_writer *out;
    const struct hints *hints;
    struct sheet sheet;
    struct preamble preamble;
    struct columns columns;
};

/* "" where `column` is NULL, or the row has no such cell. */
static inline const char *columns_cell(const struct table_head *head, const struct sheet_row *row,
                                       const struct column *column)
{
    return column ? sheet_cell(&head->sheet, row, (size_t)(column - head->columns.items)) : "";
}

/* Fills in `head->columns`, which the caller frees in any case. */
bool columns_settle(struct table_head *head, struct error *err);
void columns_free(struct columns *columns);
/* How messages and --columns call it: by its name, or else its number. */
struct label columns_label(const struct columns *columns, const struct column *column);
/* As a[3] is for a[7:0]. */
bool columns_is_named_for(const struct column *bit, const struct column *bus);

/* For columns_settle(): what the writer means, the time columns, and those that are still open. */
void writers_follow(struct table_head *head);
bool roles_find_time(struct table_head *head, struct error *err);
bool roles_find_values(struct table_head *head, struct error *err);

bool radix_settle(struct table_head *head, struct column *column, struct error *err);
/* False. `binary` is whether that radix would fit too. The caller adds the place to the message. */
bool radix_refuse(const struct columns *columns, const struct column *column, const char *cell,
                  bool binary, struct error *err);
