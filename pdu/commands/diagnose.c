/* pdu diagnose */
#include "pdu/commands/command.h"
#include "pdu/measure/wires/selftest.h"
#include "pdu/output/messages.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    enum part broken = PART_NONE;
    struct diagnosis diagnosis;
    struct buffer text = { 0 };
    bool failed = false;
    bool ok =
        selftest_parse_part(call->options[OPTION_INJECT], &broken, err) || FAIL_AT(err, "--inject");
    struct tester tester = { .via = call->options[OPTION_VIA],
                             .trace = call->options[OPTION_TRACE] ? &messages_trace : NULL };

    selftest_begin(&diagnosis, broken);
    while (ok && diagnosis.next != PART_NONE)
        ok = selftest_step(&diagnosis, &tester, NULL, 0, err);
    for (enum part part = PART_LINK; part < PARTS && diagnosis.findings[part] != FINDING_UNTESTED;
         part++) {
        buffer_printf(&text, "%-9s %s  %s\n", part_names[part],
                      diagnosis.findings[part] == FINDING_PASS ? "PASS" : "FAIL",
                      diagnosis.details[part]);
        failed |= diagnosis.findings[part] == FINDING_FAIL;
    }
    if (command_print(&text, err) != VERDICT_DONE || !ok)
        return VERDICT_FAULT;
    return failed ? VERDICT_TEST_FAILED : VERDICT_DONE;
}

const struct command diagnose_command = {
    .name = "diagnose",
    .synopsis = "[--inject UNIT]",
    .summary = "test the link and each unit of the DCU",
    .example = "pdu diagnose --inject timer",
    .groups = GROUP_LINK | GROUP_DIAGNOSE,
    .run = run,
};
