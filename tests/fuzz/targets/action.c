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

enum broker_result pretend_serve(struct broker *broker, const char *topic, uint64_t wait_ns,
                                 struct buffer *request,
                                 struct error *err) __asm__("__wrap_broker_serve");
void pretend_answer(struct broker *broker, const char *text) __asm__("__wrap_broker_answer");
enum broker_result pretend_ask(struct broker *broker, const char *topic, const char *text,
                               uint64_t wait_ns, struct buffer *answer,
                               struct error *err) __asm__("__wrap_broker_ask");
enum broker_result pretend_read(struct broker *broker, const char *topic, struct envelope *out,
                                struct error *err) __asm__("__wrap_broker_read");
enum broker_result pretend_swap(struct broker *broker, const char *topic, const char *text,
                                const uint64_t *revision,
                                struct error *err) __asm__("__wrap_broker_swap");
bool pretend_sure(const struct ownership *ownership) __asm__("__wrap_ownership_is_sure");

bool pretend_sure(const struct ownership *ownership)
{
    (void)ownership;
    return true;
}

enum broker_result pretend_serve(struct broker *broker, const char *topic, uint64_t wait_ns,
                                 struct buffer *request, struct error *err)
{
    return post.answered ? BROKER_REFUSED : pretend_ask(broker, topic, "", wait_ns, request, err);
}

void pretend_answer(struct broker *broker, const char *text)
{
    (void)broker;
    error_set(&post.answer, "%s", text);
    post.answered = true;
}

enum broker_result pretend_ask(struct broker *broker, const char *topic, const char *text,
                               uint64_t wait_ns, struct buffer *answer, struct error *err)
{
    (void)broker, (void)topic, (void)text, (void)wait_ns, (void)err;
    buffer_add_text(answer, post.line);
    return BROKER_DONE;
}

enum broker_result pretend_read(struct broker *broker, const char *topic, struct envelope *out,
                                struct error *err)
{
    (void)broker, (void)topic, (void)err;
    if (post.stored.left == 0)
        return BROKER_NOTHING;
    buffer_add(&out->text, post.stored.next, post.stored.left);
    out->sequence = 1;
    return BROKER_DONE;
}

enum broker_result pretend_swap(struct broker *broker, const char *topic, const char *text,
                                const uint64_t *revision, struct error *err)
{
    (void)broker, (void)topic, (void)text, (void)revision, (void)err;
    return post.stored.left ? BROKER_NOTHING : BROKER_DONE;
}

static void do_work(struct request_server *server, const struct permits *permits)
{
    const word_list *work = request_server_work(server);

    if (!work)
        return;
    INSIST(work->count >= 2 &&
               (strcmp(work->items[0], "level") == 0 ? work->count == 3
                                                     : permits_offer(permits, work->items[1])),
           "it hands on work that is malformed or not offered");
    request_server_finish(server, OUTCOME_SUCCESS, "");
}

static bool run(struct scanner input, struct error *err)
{
    struct permits permits = { .levels = true };

    post.line = fuzz_take_line(&input);
    post.stored = input;
    post.answered = false;
    words_add(&permits.offers, "*.submit");

    struct request_server *server = request_server_new(NULL, "node", NULL, &permits);

    for (; !post.answered; sched_yield())
        do_work(server, &permits);
    request_server_free(server);

    bool ok = action_client_request(NULL, "node", &permits.offers, err) ||
              text_starts_with(post.answer.text, "success ") || FAIL(err, "%s", post.answer.text);

    words_free(&permits.offers);
    free(post.line);
    return ok;
}

const struct target action_target = { "action", run, NULL };
