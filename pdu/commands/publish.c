/* pdu publish: every display of the library, to the fleet. */
#include <string.h>

#include "pdu/commands/command.h"
#include "pdu/commands/record.h"
#include "pdu/fleet/publish/publication.h"
#include "pdu/output/messages.h"

#define SPOOL_BYTES UINT64_C(64000000)
#define SPOOL_BYTES_MIN UINT64_C(1000)

static word_list split_at_commas(const char *text)
{
    char *copy = memory_text(text);
    word_list words = { 0 };

    for (char *rest = copy; rest;)
        words_add(&words, strsep(&rest, ","));
    free(copy);
    return words;
}

static bool check_options(const struct invocation *call, uint64_t *spool_bytes, struct error *err)
{
    const char *const *given = call->options;

    if (!given[OPTION_NODE])
        return FAIL(err, "publish needs --node NAME: viewers see its signals as NAME/SIGNAL");
    if (given[OPTION_CLOCK])
        return FAIL(err, "a fleet keeps time in seconds, and --clock counts cycles; leave it out");
    if (origin_abilities(call->arguments.items[1]) & ORIGIN_FLEET)
        return FAIL(err, "a fleet cannot be published; write: pdu publish SOURCE nats://...");
    if (given[OPTION_SPOOL_SIZE] && !units_parse_size(given[OPTION_SPOOL_SIZE], spool_bytes, err))
        return FAIL_AT(err, "--spool-size");
    return *spool_bytes >= SPOOL_BYTES_MIN ||
           FAIL(err, "--spool-size: that holds next to nothing; give 1kB or more");
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *const *given = call->options;
    struct publication_settings settings = { .address = call->arguments.items[2],
                                             .node = given[OPTION_NODE],
                                             .groups = split_at_commas(given[OPTION_GROUP]),
                                             .offers = split_at_commas(given[OPTION_OFFER]),
                                             .allows_levels = given[OPTION_ALLOW_LEVELS] != NULL,
                                             .changes = given[OPTION_CHANGES] != NULL,
                                             .only = given[OPTION_ONLY],
                                             .spool = given[OPTION_SPOOL],
                                             .spool_bytes = SPOOL_BYTES,
                                             .notes = &messages_notes };
    struct job job = { .usual_interval = "1s",
                       .in_seconds = true,
                       .paced = true,
                       .few_states = true,
                       .attend = publication_attend };
    bool ok = check_options(call, &settings.spool_bytes, err) &&
              (job.context = publication_open(&settings, &job.output, err)) &&
              record_run_job(call, given[OPTION_RECORD], &job, err);

    ok = publication_close(job.context, job.output, ok, err);
    words_free(&settings.groups);
    words_free(&settings.offers);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

const struct command publish_command = {
    .name = "publish",
    .synopsis = "SOURCE nats://SERVER --node NAME",
    .summary = "send every display of the library to the fleet",
    .example = "pdu publish host: nats://lab1:4222 --node rig7 --group rigs",
    .least = 2,
    .most = 2,
    .groups = GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK |
              GROUP_PUBLISH | GROUP_RECORD | GROUP_DISKETTE | GROUP_METRICS,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a display in the library can have that",
};
