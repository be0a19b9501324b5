/*
 * What the lines of a stretch are, told from their edges alone. It takes two steps, between which
 * the caller tries each proposed bus with its real decoder; pdu/measure/scan/scan.h does all three.
 */
#pragma once

#include "base/words.h"
#include "isa/transfer.h"
#include "signals-lib/scan/stretch.h"

struct scan_finding {
    const char *kind;    /* idle, clock, pwm, pulses, bus (a parallel one), or a bus's name */
    word_list signals;   /* the names of its lines */
    char *summary;       /* "clock, 12 MHz, 50%" */
    char *expression;    /* of any bus; else NULL */
    word_list question;  /* a command worth running, and its arguments after the source; or empty */
    ARRAY(size_t) lines; /* in the stretch */

    /* Of a bus that has a decoder. */
    size_t own_line;             /* the one that it shares with no other of its kind */
    bool needs_proof;            /* only a transfer with a right CRC shows that it is one */
    bool named;                  /* its lines' names say so, and it may share any of them */
    bool tried;                  /* with its decoder; else it is not believed */
    uint64_t counts[BUS_ERRORS]; /* what the decoder made of the stretch */
};

typedef ARRAY(struct scan_finding) finding_list;

/* The buses that the lines could be, the likelier first. Several may want one line. */
finding_list findings_propose(const struct stretch *stretch);
/*
 * Keeps the proposals that their counts bear out, and adds a finding for every other line. Buses
 * come first, and idle lines last.
 */
void findings_settle(const struct stretch *stretch, finding_list *findings);
void findings_free(finding_list *findings);

typedef ARRAY(uint32_t) id_list;

/* The probes that must be looked at to find the clocked buses. Free the items. */
id_list findings_wanted_probes(const struct probes *probes);
