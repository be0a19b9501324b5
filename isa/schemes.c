#include "isa/schemes.h"

#include "base/text.h"
#include "isa/selftest.h"

const struct scheme scheme_table[] = {
    { "file:", "PATH", "a capture whose path starts like one of these", .takes_path = true },
    { "sim:", "MODEL", "a simulated system, from a file or built in",
      .names = "dualcpu|mm1|deadlock|phonedb", .takes_path = true },
    { "test:", "[board|BUS]", "an endless known pattern, a demo board, or one bus",
      .names = PATTERN_SCENES },
    { "sigrok:", "[DRIVER][,samplerate=RATE][,channels=D0=NAME+...]", "a USB logic analyzer",
      .names = "fx2lafw|dreamsourcelab-dslogic|saleae-logic16|saleae-logic-pro|demo" },
    { "gpio:", "CHIP:LINE[,LINE...]", .about = "GPIO lines" },
    { "serial:", "DEVICE[,mode=lines|raw|sump][,baud=N]", "a serial port, or a SUMP analyzer",
      .takes_path = true },
    { "host:", "", .about = "this machine" },
    { "soft:", "[PROGRAM][,span=run]", .about = "programs with probes" },
    { "dcu:", "PATH", "what a running dcu --listen shares", .takes_path = true, .pdu_only = true },
    { "nats://", "HOST:PORT[,HOST:PORT...][,fleet=NAME][,since=TIME]",
      "a fleet; its signals are NODE/SIGNAL", .pdu_only = true },
};
const size_t scheme_count = COUNT_OF(scheme_table);

void schemes_offer(struct offers *offers, bool for_pdu)
{
    offers_add_files(offers, "");
    for (const struct scheme *each = scheme_table; each < scheme_table + scheme_count; each++) {
        if (each->pdu_only && !for_pdu)
            continue;
        if (!text_starts_with(offers_start(offers), each->start))
            offers_add(offers, "", each->start, each->about);
        else if (each->names)
            offers_add_choices(offers, each->start, each->names, "");
        if (each->takes_path)
            offers_add_files(offers, each->start);
    }
}
