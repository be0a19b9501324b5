/* Servers as their owners set them up: quotas, other limits, permissions, tokens and JWTs. */
#include <signal.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

#define ROUND_TRIP                                                \
    "pdu publish test: $URL --node a --for 100ms && pdu history " \
    "$URL,since=1min --for 1min a/pulse --format json | grep -q '\"covered\":0.1,'"

static struct server start_with(const char *options)
{
    struct server server = { 0 };

    server_start(&server, options);
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    return server;
}

static struct server start_account(const char *limits, const char *user)
{
    char *text = memory_format("no_auth_user: lab\naccounts { LAB { jetstream { %s }\n"
                               "users: [{ user: lab, password: lab %s }] } }\n",
                               limits, user);

    shell_write_text("lab.conf", text);
    free(text);
    return start_with("-js -c lab.conf");
}

static void check_log(struct server server, const char *setting)
{
    assert_contains(
        shell_run(0, "cat store%u/jetstream/*/streams/probetop-main-log/meta.inf", server.port).out,
        setting);
}

TEST(a_lone_server_serves_within_any_quota)
{
    static const char *const cases[][2] = {
        { "max_file: 2G", "\"max_bytes\":1073741824," },
        { "max_file: 1GB", "\"max_bytes\":536870912," },
        { "max_file: 50M, max_mem: 0", "\"max_bytes\":8388608," },
        { "max_bytes_required: true", "\"max_bytes\":1073741824," },
        { "disk_max_stream_bytes: 20MB, max_bytes_required: true", "\"max_bytes\":16777216," },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server server = start_account(cases[i][0], "");

        shell_run(0, ROUND_TRIP);
        check_log(server, cases[i][1]);
        shell_finish(server.process, SIGKILL);
    }
}

TEST(a_refusal_comes_with_the_servers_reason)
{
    static const char *const cases[][2] = {
        { "max_streams: 1", "refuses: maximum number of streams reached; a fleet takes two" },
        { "max_file: 100K", "refuses: insufficient storage resources available; raise" },
        { "disk_max_stream_bytes: 100K", "refuses: stream max bytes exceeds account limit" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server server = start_account(cases[i][0], "");

        assert_contains(shell_run(2, "pdu nodes $URL").err, cases[i][1]);
        assert_contains(shell_run(2, "pdu publish test: $URL --node a").err, cases[i][1]);
        shell_finish(server.process, SIGKILL);
    }
}

TEST(a_refusal_that_may_pass_is_told_of_while_it_is_waited_for)
{
    struct server server = start_account(
        "max_consumers: 1", ", permissions { publish { deny: [\"probetop.main.log.b\"] } }");
    pid_t node = servers_publish("test:", "b", "");

    shell_eventually("cat b.err >&2; grep -q 'refuses: Permissions Violation.*log.b' b.err");
    server_request(&server, "CONSUMER.DURABLE.CREATE.probetop-main-log.only",
                   "{\"stream_name\":\"probetop-main-log\",\"config\":{\"durable_name\":\"only\","
                   "\"ack_policy\":\"explicit\"}}");
    shell_run(2, "pdu nodes $URL 2>nodes.err");
    shell_run(0, "cat nodes.err >&2; tail -1 nodes.err | grep -q 'refuses: maximum consumers'");
    shell_finish(node, SIGKILL);
    shell_finish(server.process, SIGKILL);
}

TEST(a_token_comes_from_the_environment)
{
    struct server server = start_with("-js --auth s3cret");

    shell_run(0, "export NATS_TOKEN=s3cret; " ROUND_TRIP);
    assert_contains(shell_run(2, "pdu nodes $URL").err, "refused the credentials");

    const char *err = shell_run(2, "NATS_TOKEN=s3cret2 pdu publish test: $URL --node a").err;

    assert_contains(err, "refused the credentials");
    assert_null(strstr(err, "s3cret"));
    shell_finish(server.process, SIGKILL);
}

/* An NKey is a prefix, the last 32 bytes of the key, and their CRC-16/XMODEM, in base 32. */
static void write_nkey(const char *name, const char *ending, const char *form, const char *prefix,
                       size_t size)
{
    uint8_t bytes[36];
    unsigned crc = 0;
    const char *numbers =
        shell_run(0, "openssl pkey -in %s.pem %s -outform DER | tail -c 32 | od -vAn -tu1", name,
                  form)
            .out;

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)prefix[i];
    for (size_t i = 0; i < 32; i++)
        bytes[size++] = (uint8_t)strtoul(numbers + 4 * i + i / 16, NULL, 10);
    for (size_t i = 0; i < size * 8; i++)
        crc = crc << 1 ^ ((crc >> 15 ^ (unsigned)bytes[i / 8] >> (7 - i % 8)) & 1 ? 0x1021 : 0);
    store_little_endian(bytes + size, crc, 2);
    shell_write("nkey", bytes, size + 2);
    shell_run(0, "basenc -w0 --base32 nkey | tr -d = >%s.%s", name, ending);
}

/* Makes NAME.pem, NAME.pub and NAME.jwt. `envelope` is the first of such a key's text. */
static void issue(const char *name, char envelope, const char *issuer, const char *claims)
{
    char prefix[] = { (char)((envelope - 'A') << 3) };

    shell_run(0, "openssl genpkey -algorithm ed25519 -out %s.pem", name);
    write_nkey(name, "pub", "-pubout", prefix, 1);
    shell_run(0,
              "encode() { basenc -w0 --base64url | tr -d =; }\n"
              "head=$(printf '{\"typ\":\"JWT\",\"alg\":\"ed25519-nkey\"}' | encode)\n"
              "body=$(printf '{\"iss\":\"%%s\",\"sub\":\"%%s\",\"nats\":{%s,\"version\":2}}' "
              "$(cat %s.pub) $(cat %s.pub) | encode)\n"
              "printf $head.$body >signed && printf $head.$body.$(openssl pkeyutl -sign -rawin "
              "-inkey %s.pem -in signed | encode) >%s.jwt",
              claims, issuer, name, issuer, name);
}

#define UNLIMITED "\"subs\":-1,\"data\":-1,\"payload\":-1"

static void write_credentials(const char *name, const char *issuer)
{
    issue(name, 'U', issuer, "\"type\":\"user\"," UNLIMITED);
    write_nkey(name, "seed", "", "\x95\x00", 2);
    shell_run(0,
              "printf -- '-----BEGIN NATS USER JWT-----\\n%%s\\n------END NATS USER JWT------\\n\\n"
              "-----BEGIN USER NKEY SEED-----\\n%%s\\n------END USER NKEY SEED------\\n' "
              "$(cat %s.jwt) $(cat %s.seed) >%s.creds",
              name, name, name);
}

/* The account is as a hosted one often is: it has limits for one replica only. */
TEST(a_credentials_file_comes_from_the_environment)
{
    issue("operator", 'O', "operator", "\"type\":\"operator\"");
    issue("system", 'A', "operator", "\"type\":\"account\"");
    issue("unknown", 'A', "operator", "\"type\":\"account\"");
    issue(
        "lab", 'A', "operator",
        "\"type\":\"account\",\"limits\":{" UNLIMITED ",\"conn\":-1,\"tiered_limits\":{\"R1\":{"
        "\"disk_storage\":300000000,\"streams\":2,\"consumer\":-1,\"max_bytes_required\":true}}}");
    write_credentials("user", "lab");
    write_credentials("stranger", "unknown");
    shell_run(0, "printf 'operator: operator.jwt\\nsystem_account: %%s\\nresolver: MEMORY\\n"
                 "resolver_preload { %%s: %%s\\n%%s: %%s\\n}\\n' $(for f in system.pub system.pub "
                 "system.jwt lab.pub lab.jwt; do echo $(cat $f); done) >jwt.conf");

    struct server server = start_with("-js -c jwt.conf");

    shell_run(0, "export NATS_CREDS=user.creds; " ROUND_TRIP);
    assert_contains(shell_run(2, "pdu nodes $URL").err, "refused the credentials");
    /* The library drops a signature now and then, so one refusal must not be the last word. */
    shell_run(0, "grep -c 'authentication error' server%u.log >before", server.port);
    assert_contains(shell_run(2, "NATS_CREDS=stranger.creds pdu nodes $URL").err,
                    "refused the credentials");
    shell_eventually(
        "[ $(grep -c 'authentication error' server%u.log) -ge $(($(cat before) + 4)) ]",
        server.port);
    assert_contains(
        shell_run(2, "NATS_CREDS=user.jwt pdu publish test: $URL --node a --for 1ms").err,
        "the file that NATS_CREDS names");
    shell_finish(server.process, SIGKILL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_server_serves_within_any_quota),
        cmocka_unit_test(a_refusal_comes_with_the_servers_reason),
        cmocka_unit_test(a_refusal_that_may_pass_is_told_of_while_it_is_waited_for),
        cmocka_unit_test(a_token_comes_from_the_environment),
        cmocka_unit_test(a_credentials_file_comes_from_the_environment),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
