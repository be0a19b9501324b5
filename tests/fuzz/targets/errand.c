/*
 * The first line is a request to a node, and then an answer from one. The rest is what every
 * register holds. The linker puts these functions in place of those that would reach a server.
 */
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/text.h"
#include "pdu/fleet/actions/action_client.h"
#include "pdu/fleet/publish/request_server.h"
#include "tests/fuzz/fuzz.h"

static struct {
    char *line;
    struct scanner stored;
    struct error answer;
    atomic_bool answered;
} post;

enum bus_result pretend_serve(struct bus *bus, const char *topic, uint64_t wait_ns,
                              struct buffer *request,
                              struct error *err) __asm__("__wrap_bus_serve");
void pretend_answer(struct bus *bus, const char *text) __asm__("__wrap_bus_answer");
enum bus_result pretend_ask(struct bus *bus, const char *topic, const char *text, uint64_t wait_ns,
                            struct buffer *answer, struct error *err) __asm__("__wrap_bus_ask");
enum bus_result pretend_read(struct bus *bus, const char *topic, struct letter *out,
                             struct error *err) __asm__("__wrap_bus_read");
enum bus_result pretend_swap(struct bus *bus, const char *topic, const char *text,
                             const uint64_t *revision,
                             struct error *err) __asm__("__wrap_bus_swap");
bool pretend_sure(const struct ownership *ownership) __asm__("__wrap_ownership_is_sure");

bool pretend_sure(const struct ownership *ownership)
{
    (void)ownership;
    return true;
}

enum bus_result pretend_serve(struct bus *bus, const char *topic, uint64_t wait_ns,
                              struct buffer *request, struct error *err)
{
    return post.answered ? BUS_REFUSED : pretend_ask(bus, topic, "", wait_ns, request, err);
}

void pretend_answer(struct bus *bus, const char *text)
{
    (void)bus;
    error_set(&post.answer, "%s", text);
    post.answered = true;
}

enum bus_result pretend_ask(struct bus *bus, const char *topic, const char *text, uint64_t wait_ns,
                            struct buffer *answer, struct error *err)
{
    (void)bus, (void)topic, (void)text, (void)wait_ns, (void)err;
    buffer_add_text(answer, post.line);
    return BUS_DONE;
}

enum bus_result pretend_read(struct bus *bus, const char *topic, struct letter *out,
                             struct error *err)
{
    (void)bus, (void)topic, (void)err;
    if (post.stored.left == 0)
        return BUS_NOTHING;
    buffer_add(&out->text, post.stored.next, post.stored.left);
    out->sequence = 1;
    return BUS_DONE;
}

enum bus_result pretend_swap(struct bus *bus, const char *topic, const char *text,
                             const uint64_t *revision, struct error *err)
{
    (void)bus, (void)topic, (void)text, (void)revision, (void)err;
    return post.stored.left ? BUS_NOTHING : BUS_DONE;
}

static void do_work(struct attendant *attendant, const struct permits *permits)
{
    const word_list *work = attendant_work(attendant);

    if (!work)
        return;
    INSIST(work->count >= 2 &&
               (strcmp(work->items[0], "level") == 0 ? work->count == 3
                                                     : permits_offer(permits, work->items[1])),
           "it hands on work that is malformed or not offered");
    attendant_finish(attendant, OUTCOME_SUCCESS, "");
}

static bool run(struct scanner input, struct error *err)
{
    struct permits permits = { .levels = true };

    post.line = fuzz_take_line(&input);
    post.stored = input;
    post.answered = false;
    words_add(&permits.offers, "*.submit");

    struct attendant *attendant = attendant_new(NULL, "node", NULL, &permits);

    for (; !post.answered; sched_yield())
        do_work(attendant, &permits);
    attendant_free(attendant);

    bool sound = caller_request(NULL, "node", &permits.offers, err) ||
                 text_starts_with(post.answer.text, "success ") ||
                 FAIL(err, "%s", post.answer.text);

    words_free(&permits.offers);
    free(post.line);
    return sound;
}

const struct target errand_target = { "errand", run, NULL };
