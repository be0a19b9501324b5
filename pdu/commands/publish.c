/* pdu publish: every display of the library, to the fleet. */
#include <poll.h>
#include <string.h>

#include "pdu/commands/command.h"
#include "pdu/commands/record.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/publish/action_exec.h"
#include "pdu/fleet/publish/publisher.h"
#include "pdu/os/folders.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

enum { LOOK_MS = 100 };

#define SPOOL_BYTES UINT64_C(64000000)
#define SPOOL_BYTES_MIN UINT64_C(1000)

struct post {
    const char *node;
    word_list groups;
    struct permits permits;
    struct broker *broker;
    struct spool *spool;
    struct ownership *ownership;
    struct sender *sender;
};

static void split_at_commas(const char *text, word_list *out)
{
    char *copy = memory_text(text);

    for (char *rest = copy; rest;)
        words_add(out, strsep(&rest, ","));
    free(copy);
}

static bool read_options(const struct invocation *call, struct post *post, struct error *err)
{
    post->node = call->options[OPTION_NODE];
    post->permits.levels = call->options[OPTION_ALLOW_LEVELS] != NULL;
    split_at_commas(call->options[OPTION_OFFER], &post->permits.offers);
    split_at_commas(call->options[OPTION_GROUP], &post->groups);
    if (!post->node)
        return FAIL(err, "publish needs --node NAME: viewers see its signals as NAME/SIGNAL");
    if (call->options[OPTION_CLOCK])
        return FAIL(err, "a fleet keeps time in seconds, and --clock counts cycles; leave it out");
    for (size_t i = 0; i < post->groups.count; i++)
        if (!address_check_name(post->groups.items[i], err))
            return FAIL_AT(err, "--group");
    return address_check_name(post->node, err) || FAIL_AT(err, "--node");
}

static bool open_spool(const struct invocation *call, struct post *post, struct error *err)
{
    const char *size = call->options[OPTION_SPOOL_SIZE];
    uint64_t bytes = SPOOL_BYTES;

    if (size && !units_parse_size(size, &bytes, err))
        return FAIL_AT(err, "--spool-size");
    if (bytes < SPOOL_BYTES_MIN)
        return FAIL(err, "--spool-size: that holds next to nothing; give 1kB or more");

    char *name = memory_format("%s.%s.spool", broker_fleet(post->broker), post->node);
    char *path = call->options[OPTION_SPOOL] ? memory_text(call->options[OPTION_SPOOL])
                                             : folders_state_file(name, true);

    if (path)
        post->spool = spool_open(path, bytes, err);
    else
        error_set(err, "there is no home folder to keep the spool in; name a file with --spool");
    free(path);
    free(name);
    return post->spool != NULL;
}

/* Servers that are away stop nothing: that is what the spool is for. */
static bool check_in(struct post *post, struct error *err)
{
    enum broker_result result = BROKER_NOTHING;

    post->ownership = ownership_new(post->broker, post->node, spool_id(post->spool));
    while ((result = ownership_keep(post->ownership, err)) == BROKER_NOTHING) {
        if (interrupt_is_pending())
            return FAIL(err, "interrupted before anything was measured");
        poll(NULL, 0, LOOK_MS);
    }
    return result != BROKER_REFUSED;
}

static bool publish(const struct invocation *call, struct post *post, struct error *err)
{
    struct publisher_settings settings = { .node = post->node,
                                           .groups = &post->groups,
                                           .changes = call->options[OPTION_CHANGES] != NULL,
                                           .only = call->options[OPTION_ONLY],
                                           .broker = post->broker,
                                           .sender = post->sender };
    struct action_exec exec = { .server = request_server_new(post->broker, post->node,
                                                             post->ownership, &post->permits),
                                .permits = &post->permits,
                                .publisher = publisher_new(&settings, &messages_notes) };
    struct job job = { .usual_interval = "1s",
                       .paced = true,
                       .few_states = true,
                       .output = exec.publisher,
                       .attend = action_exec_run,
                       .context = &exec };
    bool ok = record_run_job(call, call->options[OPTION_RECORD], &job, err);

    request_server_free(exec.server);
    output_free(job.output);
    return ok;
}

/* What is left is no failure of a publisher that was told to stop. */
static bool drain(const struct post *post, bool ok, struct error *err)
{
    uint64_t left = sender_drain(post->sender);
    struct error news;

    error_set(&news, "%s message%s still in the spool, and will go when node %s is next started",
              units_grouped(left).text, left == 1 ? " is" : "s are", post->node);
    ok = ok && sender_check(post->sender, err);
    if (left > 0 && (!ok || interrupt_is_pending()))
        notes_say(&messages_notes, "%s", news.text);
    return ok && (left == 0 || interrupt_is_pending() || FAIL(err, "%s", news.text));
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct post post = { 0 };
    bool ok = read_options(call, &post, err) &&
              (!address_is_fleet(call->arguments.items[1]) ||
               FAIL(err, "a fleet cannot be published; write: pdu publish SOURCE nats://..."));

    post.broker = ok ? broker_new(call->arguments.items[2], err) : NULL;
    ok = post.broker && open_spool(call, &post, err) && check_in(&post, err);
    if (ok) {
        post.sender =
            sender_new(post.broker, post.node, &messages_notes, post.spool, post.ownership);
        ok = publish(call, &post, err);
        ok = drain(&post, ok, err);
    }
    sender_free(post.sender);
    ownership_free(post.ownership);
    spool_close(post.spool);
    broker_free(post.broker);
    words_free(&post.groups);
    words_free(&post.permits.offers);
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
