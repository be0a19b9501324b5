/* The finders, one for each kind of bus. Each adds its proposals, and must not guess. */
#pragma once

#include "signals-lib/scan/findings.h"

/* Lines of one bus are declared near each other. That bounds the search for pairs in a dump. */
enum { FINDER_REACH = 24 };

struct finder {
    const struct stretch *stretch;
    ARRAY(size_t) lively; /* the wires that have edges */
    finding_list *out;
};

static inline const struct scan_line *finder_line(const struct finder *finder, size_t line)
{
    return &finder->stretch->lines.items[line];
}

/* The places in `lively` from `first` to before `end`. */
struct neighbours {
    size_t first, end;
};

static inline struct neighbours finder_neighbours(const struct finder *finder, size_t place)
{
    return (struct neighbours){ place - MIN(place, FINDER_REACH),
                                MIN(finder->lively.count, place + FINDER_REACH + 1) };
}

/* It takes the two texts. The result is borrowed until the next is added. */
struct scan_finding *finder_add(const struct finder *finder, const char *kind, char *summary,
                                char *expression);
void finding_add_line(struct scan_finding *finding, size_t line);
/* Its question: the words of `command`, with the subject after the first. */
void finding_ask(struct scan_finding *finding, const char *command, const char *subject);

/* These look at the line at that place of `lively`: the only one, or the clock. */
void find_uart(const struct finder *finder, size_t place);
void find_can(const struct finder *finder, size_t place);
void find_onewire(const struct finder *finder, size_t place);
void find_i2c(const struct finder *finder, size_t place);
void find_spi(const struct finder *finder, size_t place);
void find_clocked(const struct finder *finder);

/* For the lines that are not `taken`, which both then are. */
void find_parallel(const struct finder *finder, bool *taken);
void find_plain(const struct finder *finder, bool *taken);
