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
    struct label form;   /* of a bus, clock or PWM: the summary without counts or ranges */

    /* Of pulses. */
    bool low;      /* the line rests high */
    double spread; /* the longest, finished or not, over the usual one */

    /* Of a bus that has a decoder. */
    size_t own_line;             /* the one that it shares with no other of its kind */
    bool needs_proof;            /* only a transfer with a right CRC shows that it is one */
    bool named;                  /* its lines' names say so, and it may share any of them */
    bool tried;                  /* with its decoder; else it is not believed */
    uint64_t counts[BUS_ERRORS]; /* what the decoder made of the stretch */
    uint64_t busy;               /* the ticks that those transfers took */
};

typedef ARRAY(struct scan_finding) finding_list;

/*
 * Adds the buses that the lines could be, the likelier first; several may want one line. Each call
 * does a small part, and counts it in `*step`, which starts at 0. False once none was left.
 */
bool findings_propose_more(const struct stretch *stretch, size_t *step, finding_list *proposals);
/*
 * Keeps the proposals that their counts bear out, and adds a finding for every other line. Buses
 * come first, and idle lines last.
 */
void findings_settle(const struct stretch *stretch, finding_list *findings);
void findings_free(finding_list *findings);
/* Whether it is a clock or a PWM. */
bool line_is_periodic(const struct scan_line *line);
bool line_rests_high(const struct stretch *stretch, const struct scan_line *line);
/* Of a line without edges: "idle, low". Like lines get the very same text. */
const char *line_idle_summary(const struct scan_line *line);

typedef ARRAY(uint32_t) id_list;

/* The probes that must be looked at to find the clocked buses. Free the items. */
id_list findings_wanted_probes(const struct probes *probes);
/* Whether it is a state machine's word, by its name or by those of its values. */
bool findings_is_state(const struct probes *probes, const struct probe *probe);
