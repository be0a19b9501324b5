/* What the heading of a column says of it, and the units that headings and cells name. */
#pragma once

#include <stdlib.h>

#include "dcu/sources/io/decimal.h"

/* In rising order of their claim to be the table's time. */
enum heading_kind {
    HEADING_PLAIN,
    HEADING_INDEX, /* Sample, Nr, cycle... */
    HEADING_TIMED, /* any name with a unit of time; or t, or x */
    HEADING_TIME,
};

struct heading {
    char *name; /* in UTF-8, without unit, radix and bit numbers; the caller frees it */
    enum heading_kind kind;
    struct decimal unit; /* in seconds; all zeros if it names none */
    char electric;       /* 'V' or 'A', if it is in volts or amperes, */
    int power;           /* times ten to this */
    bool unit_in_name;   /* as in vout_mV */
    bool pod;            /* such as D7-D0 */
    unsigned radix;      /* 0 if it names none */
    bool is_signed;      /* that radix is signed decimal */
    bool numbered;       /* it gives the numbers of its bits, */
    int32_t left, right; /* which are these */
};

/* `below` is the cell under it in a row of units; it may be "". */
struct heading heading_parse(const char *text, const char *below);
/* Whether a cell can stand in a row of units. */
bool heading_is_unit(const char *text);
/* What follows "Radix - ", with which Vivado starts such a row; or NULL. */
const char *heading_after_radix(const char *text);

/* These take spaces before the unit, and leave their result alone where it is none. */
bool heading_time_unit(const char *text, struct decimal *seconds);
/* Returns 'V', 'A' or 0. */
char heading_electric_unit(const char *text, int *power);
/* Gives the heading the radix of that name. False, and no change, where it names none. */
bool heading_take_radix(const char *text, struct heading *out);

/* In bits; 0 where it does not number them. */
static inline uint32_t heading_width(const struct heading *heading)
{
    return heading->numbered ? (uint32_t)abs(heading->left - heading->right) + 1 : 0;
}
