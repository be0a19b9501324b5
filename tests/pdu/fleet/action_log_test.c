/* The lease and the action log, with a node whose work this test does itself. */
#include <poll.h>
#include <stdlib.h>

#include "pdu/fleet/actions/action_client.h"
#include "pdu/fleet/publish/request_server.h"
#include "pdu/os/worker.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

struct scene {
    struct broker *broker, *node_broker;
    struct permits permits;
    struct request_server *server;
    struct worker hand;
    unsigned done; /* under its lock */
    word_list words;
};

static bool work(void *context)
{
    struct scene *scene = context;
    const word_list *words = request_server_work(scene->server);

    if (words) {
        worker_lock(&scene->hand);
        scene->done++;
        worker_unlock(&scene->hand, false);
        request_server_finish(
            scene->server,
            strcmp(words->items[2], "at once") == 0 ? OUTCOME_SUCCESS : OUTCOME_FAILURE, "no");
    }
    poll(NULL, 0, 1);
    return true;
}

static unsigned done(struct scene *scene)
{
    worker_lock(&scene->hand);

    unsigned count = scene->done;

    worker_unlock(&scene->hand, false);
    return count;
}

/* In place of the real one: these nodes have no sender to keep their names. */
bool ownership_is_sure(const struct ownership *ownership)
{
    (void)ownership;
    return true;
}

static void start_node(struct scene *scene)
{
    word_list who = { 0 };
    struct error err;

    scene->server = request_server_new(scene->node_broker, "n", NULL, &scene->permits);
    worker_start(&scene->hand, work, scene);
    words_add(&who, "who");
    for (int i = 0; !action_client_request(scene->broker, "n", &who, &err); i++)
        REQUIRE(i < 1000 && poll(NULL, 0, 10) == 0, "%s", err.text);
    words_free(&who);
}

static int open_scene(void **state)
{
    static unsigned count;
    struct scene *scene = *state = NEW(struct scene);
    const char *url = servers_use_fleet(label_printf("scene%u", ++count).text);
    struct error err;

    scene->broker = broker_new(url, &err);
    scene->node_broker = broker_new(url, &err);
    REQUIRE(scene->node_broker && broker_await(scene->broker, NULL, &err), "%s", err.text);
    words_add(&scene->permits.offers, "pump.*");
    words_split("call pump.start 'at once'", &scene->words, &err);
    return 0;
}

static int close_scene(void **state)
{
    struct scene *scene = *state;

    worker_stop(&scene->hand);
    request_server_free(scene->server);
    broker_free(scene->broker);
    broker_free(scene->node_broker);
    words_free(&scene->permits.offers);
    words_free(&scene->words);
    free(scene);
    return 0;
}

/* As a caller sends it, but without its looking in the action log first. */
static void send_again(const struct scene *scene, unsigned token, const char *answer)
{
    struct buffer text = { 0 };
    struct error err;
    char *request =
        memory_format("act rules 1 %u \"call n/pump.start 'at once'\" call pump.start x", token);

    REQUIRE(broker_ask(scene->broker, "ask.n", request, 10000000000, &text, &err) == BROKER_DONE,
            "%s", err.text);
    assert_contains(buffer_text(&text), answer);
    buffer_free(&text);
    free(request);
}

static void an_action_that_is_sent_again_is_not_done_again(void **state)
{
    struct scene *scene = *state;
    struct action_client first = { scene->broker, "rules", NULL, 0, NULL };
    struct action_client second = first;
    struct action_client other = first;

    start_node(scene);
    assert_int_equal(action_client_ask(&first, "n", &scene->words).outcome, OUTCOME_SUCCESS);
    assert_int_equal(action_client_ask(&second, "n", &scene->words).outcome, OUTCOME_SUCCESS);
    send_again(scene, 0, "success");
    assert_int_equal(done(scene), 1);

    /* Another action does not take the outcome of the one that had its id. */
    scene->words.items[2][0] = 'I';
    assert_string_equal(action_client_ask(&other, "n", &scene->words).reason.text, "no");
    assert_int_equal(other.number, 2);
    assert_int_equal(done(scene), 2);
    scene->words.items[1][0] = 'j';
    assert_contains(action_client_ask(&other, "n", &scene->words).reason.text,
                    "does not offer that");
    assert_int_equal(done(scene), 2);
}

static void only_in_a_group_does_one_node_act_for_another(void **state)
{
    struct scene *scene = *state;
    struct action_client first = { scene->broker, "rules", NULL, 0, NULL };
    struct action_client heir = first;

    start_node(scene);
    assert_int_equal(action_client_ask_member(&first, "n", &scene->words).outcome, OUTCOME_SUCCESS);
    assert_int_equal(action_client_ask(&first, "n", &scene->words).outcome, OUTCOME_SUCCESS);
    assert_int_equal(action_client_ask_member(&heir, "gone", &scene->words).outcome,
                     OUTCOME_SUCCESS);
    assert_int_equal(action_client_ask(&heir, "gone", &scene->words).outcome, OUTCOME_FAILURE);
    assert_int_equal(heir.number, 3);
    assert_int_equal(done(scene), 2);
}

static void one_that_was_called_off_is_never_begun(void **state)
{
    struct scene *scene = *state;
    struct action_client client = { scene->broker, "rules", NULL, 0, NULL };
    struct action_result result = action_client_ask(&client, "n", &scene->words);

    assert_int_equal(result.outcome, OUTCOME_FAILURE);
    assert_contains(result.reason.text, "called off");
    start_node(scene);
    send_again(scene, 0, "called off");
    assert_int_equal(done(scene), 0);
}

static void one_that_was_claimed_and_never_settled_is_unknown(void **state)
{
    struct scene *scene = *state;
    struct logged_action crashed = { "rules", 1, 0, "call n/pump.start 'at once'" };
    struct action_client heir = { scene->broker, "rules", NULL, 0, NULL };

    start_node(scene);
    assert_int_equal(action_log_claim(scene->broker, &crashed).outcome, OUTCOME_CLAIMED);

    struct action_result result = action_client_ask(&heir, "n", &scene->words);

    assert_int_equal(result.outcome, OUTCOME_UNKNOWN);
    assert_contains(result.reason.text, "the outcome of action rules.1 (call n/pump.start ");
    assert_int_equal(done(scene), 0);
}

static void a_replaced_holder_is_fenced_off(void **state)
{
    struct scene *scene = *state;
    struct lease *first = lease_new(scene->broker, "rules", NULL);
    struct lease *second = lease_new(scene->broker, "rules", NULL);
    struct buffer kept = { 0 };
    struct error err;

    start_node(scene);
    assert_true(lease_take(first, &kept, &err));
    lease_keep(first, "two\nlines");
    assert_true(lease_confirm(first));
    assert_int_equal(lease_token(first), 1);
    lease_free(first);
    assert_true(lease_take(second, &kept, &err));
    assert_int_equal(lease_token(second), 2);
    assert_string_equal(buffer_text(&kept), "two\nlines");
    send_again(scene, 1, "fenced");
    assert_int_equal(done(scene), 0);
    send_again(scene, 2, "failure no");
    assert_int_equal(done(scene), 1);
    lease_free(second);
    buffer_free(&kept);
}

static void the_log_is_followed_from_the_very_nanosecond(void **state)
{
    struct scene *scene = *state;
    struct envelope envelope = { 0 };
    uint64_t times_ns[30];
    struct error err;

    for (size_t i = 0; i < COUNT_OF(times_ns); i++, poll(NULL, 0, 35))
        assert_true(broker_await(scene->broker, &times_ns[i], &err));
    for (size_t i = 0; i < COUNT_OF(times_ns); i++) {
        broker_follow(scene->broker, times_ns[i]);
        for (int tries = 0; broker_next(scene->broker, &envelope, &err) != BROKER_DONE; tries++)
            REQUIRE(tries < 40, "letter %zu did not come", i);
        assert_int_equal(envelope.stored_ns, times_ns[i]);
    }
    buffer_free(&envelope.text);
}

#define SCENE(test) cmocka_unit_test_setup_teardown(test, open_scene, close_scene)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(an_action_that_is_sent_again_is_not_done_again),
        SCENE(only_in_a_group_does_one_node_act_for_another),
        SCENE(one_that_was_called_off_is_never_begun),
        SCENE(one_that_was_claimed_and_never_settled_is_unknown),
        SCENE(a_replaced_holder_is_fenced_off),
        SCENE(the_log_is_followed_from_the_very_nanosecond),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
