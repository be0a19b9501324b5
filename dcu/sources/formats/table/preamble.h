/* What a table says of itself outside its columns: who wrote it, its sample rate, its length. */
#pragma once

#include "base/words.h"
#include "dcu/sources/formats/table/sheet.h"
#include "dcu/sources/io/decimal.h"

/* Only those whose habits matter, or that sign their files. */
enum writer {
    WRITER_UNKNOWN,
    WRITER_SIGROK,
    WRITER_DSVIEW,
    WRITER_DIGILENT,
    WRITER_LOGIC_1,
    WRITER_LOGIC_2,
    WRITER_SCANASTUDIO,
    WRITER_LECROY,
    WRITER_VIVADO,
    WRITER_SIGNALTAP,
    WRITER_HANTEK,
    WRITER_GW_INSTEK,
    WRITERS
};

/* All zeros is "not stated". */
struct preamble {
    enum writer writer;
    struct ratio rate;
    uint64_t count;       /* of samples */
    uint64_t count_max;   /* where it has a K or M: if that is a power of 1,024; else 0 */
    struct decimal start; /* the time of sample 0, in seconds */
    struct decimal unit;  /* of the time column */
    bool analog;          /* it states a vertical unit or scale */
    word_list channels;   /* the names of the columns of values */
    size_t width;         /* the columns that the headings name; settings may stand after them */
};

/* It also corrects the sheet's headings, where they turn out to be preamble or values. */
void preamble_read(struct preamble *preamble, struct sheet *sheet);
void preamble_free(struct preamble *preamble);
/* Such as "sigrok CSV". */
const char *preamble_format(const struct preamble *preamble);
