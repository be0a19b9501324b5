/*
 * A fleet's messages, a line each, as a viewer reads and merges them. The first line is its
 * display. The linker puts these functions in place of those that would reach a server.
 */
#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/view/receiver.h"
#include "pdu/measure/job.h"
#include "tests/fuzz/trial.h"

#define OPENED_NS UINT64_C(1798194000000000000)

static struct {
    struct scanner envelopes;
    uint64_t now_ns, turns;
} mail;

bool pretend_await(struct broker *broker, uint64_t *now_ns,
                   struct error *err) __asm__("__wrap_broker_await");
struct receiver *pretend_new(struct broker *broker,
                             uint64_t from_ns) __asm__("__wrap_receiver_new");
enum broker_result pretend_next(struct receiver *receiver, uint64_t until_ns, struct envelope *out,
                                struct error *err) __asm__("__wrap_receiver_next");

bool pretend_await(struct broker *broker, uint64_t *now_ns, struct error *err)
{
    (void)broker, (void)err;
    if (now_ns)
        *now_ns = OPENED_NS;
    return true;
}

struct receiver *pretend_new(struct broker *broker, uint64_t from_ns)
{
    (void)broker, (void)from_ns;
    return NULL;
}

/* A envelope every half second, and after the last, beats. */
enum broker_result pretend_next(struct receiver *receiver, uint64_t until_ns, struct envelope *out,
                                struct error *err)
{
    (void)receiver, (void)until_ns, (void)err;
    if (mail.turns++ % 2)
        return BROKER_NOTHING;

    struct scanner line = fuzz_take_until(&mail.envelopes, "\n");

    *out = (struct envelope){ .sequence = mail.turns, .stored_ns = mail.now_ns += NS_PER_S / 2 };
    buffer_add(&out->text, line.next, line.left);
    return BROKER_DONE;
}

static bool run(struct scanner input, struct error *err)
{
    char *line = fuzz_take_line(&input);
    struct display display;
    bool ok = display_parse(line, &display, err);

    mail.envelopes = input;
    mail.now_ns = OPENED_NS;
    mail.turns = 0;
    if (ok) {
        struct job job = { .origin = { .source = { .name = "nats://127.0.0.1" }, .length = "10s" },
                           .displays = &display,
                           .display_count = 1,
                           .output = trial_output(strlen(line)) };

        /* The work grows with the number of intervals, which is the user's own choice. */
        free(display.options[DISPLAY_INTERVAL]);
        display.options[DISPLAY_INTERVAL] = input.left % 2 ? memory_text("2s") : NULL;
        ok = job_run(&job, err);
        output_free(job.output);
        display_free(&display);
    }
    free(line);
    return ok;
}

const struct target fleet_target = { "fleet", run, NULL };
