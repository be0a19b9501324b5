/* How an SPI clock is parted into transfers, and those into words. */
#pragma once

#include "signals-lib/scan/finders.h"

enum { SPI_EDGES_MIN = 16, NO_SELECT = -1 };

/* The clock's edges from `first` to before `end`. */
struct burst {
    size_t first, end;
    bool cut; /* its start or its end was not seen */
};

/* One way to part the clock into transfers. */
struct framing {
    long select; /* a line, or NO_SELECT */
    bool active_low;
    struct ratio idle; /* without a select: the pause, in ticks */
    ARRAY(struct burst) bursts;
    size_t framed;       /* edges of the clock in bursts, */
    size_t seen;         /* and in all the time for which the select is known */
    uint64_t time;       /* for which the select is active */
    size_t empty;        /* selections without a clock */
    size_t hurried;      /* edges of the select while the clock ran on */
    size_t uncut, whole; /* bursts; and those of them that have whole words */
    unsigned bits;
    bool rests_high;
};

struct spi_clock {
    const struct finder *finder;
    size_t place;
    const struct scan_line *clock;
    double period;
    uint64_t shorter; /* of the usual lengths of its two halves */
};

/* Whether the clock keeps its pace after that many edges. Devices on one bus may differ in pace. */
bool spi_clock_runs_through(const struct spi_clock *bus, size_t edges);
/* The caller frees the bursts. */
struct framing framing_by_select(const struct spi_clock *bus, size_t index, bool active_low);
struct framing framing_by_pauses(const struct spi_clock *bus);
/* Many transfers of whole bytes, and no clock outside them: then even a ragged clock will do. */
bool framing_is_beyond_doubt(const struct framing *framing);
/* False unless the bursts are of words. The less there is to go by, the tidier they must be. */
bool framing_find_words(const struct spi_clock *bus, struct framing *framing);
/* Bytes are halves of longer words if the clock pauses between pairs of them, and never within. */
bool framing_has_double_words(const struct spi_clock *bus, const struct framing *framing);
