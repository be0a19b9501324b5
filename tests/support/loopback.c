#include "tests/support/loopback.h"

#include <signal.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "dcu/server/server.h"
#include "isa/assembler.h"
#include "isa/listing.h"
#include "tests/support/test.h"

#define PATIENCE_NS (60 * NS_PER_S)

static void *serve(void *context)
{
    struct loopback *loop = context;
    struct error err;

    return server_run(loop->dcu_end, loop->dcu_end, &err) ? loop : NULL;
}

int loopback_serve(struct loopback *loop)
{
    int ends[2];

    signal(SIGPIPE, SIG_IGN);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    *loop = (struct loopback){ .dcu_end = ends[1] };
    assert_int_equal(pthread_create(&loop->thread, NULL, serve, loop), 0);
    return ends[0];
}

void loopback_start(struct loopback *loop)
{
    int fd = loopback_serve(loop);

    loop->master = master_new(fd, fd, 0, &(struct master_settings){ 0 });
}

void loopback_stop(struct loopback *loop)
{
    void *result = NULL;

    master_free(loop->master);
    pthread_join(loop->thread, &result);
    buffer_free(&loop->listing);
    assert_non_null(result);
}

void loopback_take(struct loopback *loop, const struct buffer *reply)
{
    struct record_reader reader = { .input = { .next = reply->bytes, .left = reply->size } };
    struct record record;
    bool has_status = false;

    while (record_next(&reader, &record)) {
        has_status = record.type == RECORD_STATUS;
        if (has_status) {
            loop->status = record.status;
        } else {
            listing_add_record(&loop->listing, &record, NULL);
            buffer_add_text(&loop->listing, "\n");
        }
    }
    buffer_free(&reader.arrays);
    REQUIRE(has_status && !reader.input.overrun, "a reply is malformed, or ends in no status");
}

const char *loopback_call(struct loopback *loop, uint8_t channel, struct buffer *code)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    struct buffer reply = { 0 };
    struct error err;

    loop->listing.size = 0;
    do {
        master_send(loop->master, channel, code->bytes, code->size);
        buffer_free(code);
        REQUIRE(master_await(loop->master, channel, &reply, &err), "%s", err.text);
        REQUIRE(clock_now_ns() < deadline_ns, "a request never finishes");
        loopback_take(loop, &reply);
    } while (loop->status.unfinished);
    buffer_free(&reply);
    return buffer_text(&loop->listing);
}

void loopback_assemble(struct buffer *code, const char *text)
{
    struct assembler_target target = { .timebase = TIMEBASE_CYCLES };
    struct assembly assembly;
    struct error err;

    REQUIRE(assemble("test", text, &target, &assembly, &err), "%s", err.text);
    buffer_add(code, assembly.code.bytes, assembly.code.size);
    assembly_free(&assembly);
}

const char *loopback_send(struct loopback *loop, uint8_t channel, const char *text)
{
    struct buffer code = { 0 };

    loopback_assemble(&code, text);
    return loopback_call(loop, channel, &code);
}

const char *loopback_run(struct loopback *loop, uint8_t channel, const char *text)
{
    struct buffer program = { 0 };
    struct buffer code = { 0 };

    loopback_assemble(&program, text);
    instruction_encode_bytes(&code, ISA_STORE, program.bytes, program.size);
    EMIT(&code, RUN, TICK_NEVER);
    buffer_free(&program);
    return loopback_call(loop, channel, &code);
}

void loopback_open(struct loopback *loop, uint8_t channel, struct buffer *code, const char *name)
{
    struct buffer none = { 0 };

    code = code ? code : &none;
    instruction_encode_bytes(code, ISA_OPEN, name, strlen(name));

    const char *reply = loopback_call(loop, channel, code);

    while (strncmp(reply, "name ", 5) == 0) /* the source's thread may have got that far */
        reply = strchr(reply, '\n') + 1;
    assert_string_equal(reply, "");
}
