/* pdu diagnose */
#include "pdu/client/selftest.h"
#include "pdu/commands/command.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    enum part broken = PART_NONE;
    struct diagnosis diagnosis;
    struct buffer text = { 0 };
    bool failed = false;
    bool ok =
        selftest_parse_part(call->options[OPTION_INJECT], &broken, err) || FAIL_AT(err, "--inject");
    struct master *master = ok ? options_master(call, "test:", err) : NULL;

    selftest_begin(&diagnosis, broken);
    for (ok = master != NULL; ok && diagnosis.next != PART_NONE;)
        ok = selftest_step(&diagnosis, master, 0, err);
    master_free(master);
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
