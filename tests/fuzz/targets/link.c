/*
 * The link, from both ends: requests to a channel, frames to a shared DCU, and replies to a PDU.
 * An input is a run of pieces, each a 2-byte size and that many bytes.
 */
#include <sys/socket.h>
#include <unistd.h>

#include "dcu/server/channel.h"
#include "dcu/server/slave.h"
#include "isa/listing.h"
#include "pdu/measure/job.h"
#include "tests/fuzz/trial.h"
#include "tests/support/loopback.h"

enum { PIECES_MAX = 32, BATCHES_MAX = 3, FRAME_HEAD = 4, UNFRAMED = 0x80 };

static const char *const programs[] = {
    "connect n2, p12\nconnect n3, p13\nwidths u0, n2\ndelays u1, n2, n3\nqueue u2, n2, n3\n"
    "bins u0, 0, 3\nstart u0, 100\nstart u1, 0\nstart u2, 333/2\nadvance 700\nstop u1\nlist 0",
    "connect n2, p14\nfilter n3, n2, 2\nlatch n4, n2, n3\nsequence n5, 9, n2 n3\ndivide n6, n2, 3\n"
    "burst n7, n2, 2, 9\nrepeat n8, n2, 2, 9, n3 n4\nlut n9, 0x6996, n2 n3 n4 n5\n"
    "counters u0, n5 n6 n7 n8 n9\nstart u0, 64\nextend u0, n2\nadvance 300\nsample u0\nfree u0",
    "connect n2, p0\nconnect n3, p1\nbefore u0, n1, n2, n3\nchanges u1, n1, n2 n3\narray u1, 2, 1\n"
    "watch u2, n3, 2, n2\ntrace u3, n2\nstart u0, 50\nstart u1, 50\nstart u2, 0\nstart u3, 0\n"
    "look\nadvance 99\ndescribe",
    "connect n2, p0\nclock n2\nconnect n2, p3\nskip 7\nperiods u0, n2\nstart u0, 0\nlimit 90",
};

static struct scanner take_piece(struct scanner *input)
{
    size_t size = input->left < 2 ? 0 : scanner_number(input, 2);
    struct scanner piece = { .next = input->next, .left = MIN(size, input->left) };

    scanner_bytes(input, input->left < 2 ? input->left : piece.left);
    return piece;
}

/* Empties `piece`. */
static void add_piece(struct buffer *out, struct buffer *piece)
{
    buffer_add_number(out, piece->size, 2);
    buffer_add(out, piece->bytes, piece->size);
    buffer_free(piece);
}

static void check_reply(const struct buffer *reply, struct error *err)
{
    struct record_reader reader = { .input = fuzz_scan(reply) };
    struct buffer listing = { 0 };
    struct record record;

    while (record_next(&reader, &record)) {
        listing_add_record(&listing, &record, NULL);
        if (record.type == RECORD_FAULT)
            error_set(err, "%s", record.text);
    }
    INSIST(!reader.input.overrun, "a reply is malformed after: %s", buffer_text(&listing));
    buffer_free(&listing);
    buffer_free(&reader.arrays);
}

/* Requests. */

static bool opens_a_source(struct scanner code)
{
    struct instruction in;

    while (code.left > 0 && instruction_decode(&code, &in, &(struct error){ 0 }))
        if (in.opcode == ISA_OPEN)
            return true;
    return false;
}

/* Gives it up to `turns` of a millisecond. */
static bool carry_out(struct channel *channel, struct scanner code, size_t turns,
                      struct buffer *reply)
{
    enum outcome outcome = OUTCOME_BUSY;

    channel_request(channel, code.next, code.left);
    for (; turns > 0 && outcome != OUTCOME_DONE; turns -= outcome != OUTCOME_STARVED) {
        outcome = channel_work(channel, clock_now_ns() + NS_PER_MS);
        sched_yield();
    }
    channel_reply(channel, reply);
    return outcome == OUTCOME_DONE;
}

static bool run_requests(struct scanner input, struct error *err)
{
    struct channel *channels[ISA_CHANNELS] = { 0 };
    struct buffer code = { 0 }, reply = { 0 };
    struct streams streams;

    INSIST(streams_init(&streams, err), "%s", err->text);
    channels[0] = channel_new(&streams, channels);
    channels[1] = channel_new(&streams, channels); /* for `attach` and `revisit` */
    EMIT(&code, GRAIN, 300);
    instruction_encode_bytes(&code, ISA_OPEN, "test:", 5);
    EMIT(&code, DESCRIBE, 0);
    carry_out(channels[0], fuzz_scan(&code), SIZE_MAX, &reply);
    carry_out(channels[1], fuzz_scan(&code), SIZE_MAX, &reply);
    for (size_t i = 0; i < PIECES_MAX && input.left > 0; i++) {
        struct scanner piece = take_piece(&input);

        if (opens_a_source(piece))
            continue;
        carry_out(channels[0], piece, BATCHES_MAX, &reply);
        check_reply(&reply, err);
    }
    channel_free(channels[0]);
    channel_free(channels[1]);
    streams_free(&streams);
    buffer_free(&code);
    buffer_free(&reply);
    return !*err->text;
}

static void sow_waveform(seed_list *seeds)
{
    struct buffer code = { 0 };

    loopback_assemble(&code, "connect n2, p0\nconnect n3, p14\nuart n4, 3, 8, 0, n3");
    EMIT(&code, WAVEFORM, 0, 9000);
    instruction_encode_list(&code, INSTRUCTION(ROW, 0, WAVE_WIRE, 9, 64), (uint16_t[]){ 0, 3 }, 2);
    instruction_encode_list(&code, INSTRUCTION(ROW, 0, WAVE_SIGNED, 0, 8), (uint16_t[]){ 2, 2, 3 },
                            3);
    instruction_encode_list(&code, INSTRUCTION(ROW, 0, WAVE_BUS, 0, 1), (uint16_t[]){ 0, 4 }, 2);
    instruction_encode_list(&code, INSTRUCTION(ROW, 0, WAVE_EVENTS, 0, 1), (uint16_t[]){ 0, 2 }, 2);
    EMIT(&code, START, 0, 0, 1);
    EMIT(&code, FIRST, 0, 50, 9000, 1, 3, WAVE_CHANGE);
    EMIT(&code, ADVANCE, 9000);
    EMIT(&code, CELLS, 0, 0, 9999, 0, 9, 0);
    EMIT(&code, CELLS, 0, 7, 40, 1, 80, 0);
    EMIT(&code, CELLS, 0, 8900, 9100, 2, 20, 3);
    EMIT(&code, LAST, 0, 0, TICK_NEVER, 0, 4, WAVE_FAILURE);
    EMIT(&code, DIGEST, 0, 100, 900, 2);
    add_piece(seeds_add(seeds, "waveform"), &code);
}

static void sow_requests(seed_list *seeds)
{
    struct buffer code = { 0 }, stored = { 0 };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        loopback_assemble(&code, programs[i]);
        add_piece(seeds_add(seeds, label_printf("sent-%zu", i).text), &code);
    }
    loopback_assemble(&stored, "connect n2, p12\nset r0, 3\nagain: wait n2, 50\nunless over\n"
                               "mark 1\nsleep 3\ntest n2\nloop r0, again\nover: halt");
    instruction_encode_bytes(&code, ISA_STORE, stored.bytes, stored.size);
    EMIT(&code, RUN, 1000);
    add_piece(seeds_add(seeds, "stored"), &code);
    sow_waveform(seeds);
    EMIT(&code, CLOSE, 0);
    EMIT(&code, REVISIT, 1, 1);
    EMIT(&code, ADVANCE, 100);
    add_piece(seeds_add(seeds, "revisit"), &code);
    EMIT(&code, NOT, 2, 3);
    add_piece(seeds_add(seeds, "bad-node"), &code);
    buffer_free(&stored);
}

/* Frames. A piece has the flags, channel and sequence number, and then the payload. */

static void send_piece(struct link *link, struct scanner piece)
{
    const uint8_t *head = scanner_bytes(&piece, FRAME_HEAD);

    if (head && (*head & UNFRAMED))
        buffer_add(&link->unsent, piece.next, piece.left);
    else if (head)
        link_send(link,
                  &(struct packet){ head[0], head[1], (uint16_t)load_little_endian(head + 2, 2),
                                    piece.next, piece.left });
}

static bool run_frames(struct scanner input, struct error *err)
{
    struct streams streams;
    struct packet packet;
    struct link link;
    size_t answers = 0;
    int ends[2];

    /* A shared DCU opens nothing else, whatever it is asked for. */
    INSIST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && streams_init(&streams, err) &&
               streams_serve(&streams, "test:", &(struct source_options){ 0 }, false, err),
           "cannot set up: %s", err->text);

    struct slave *slave = slave_new(ends[0], ends[0], &streams);

    link_open(&link, ends[1], ends[1]);
    for (size_t i = 0; i < PIECES_MAX && input.left > 0 && !slave_link(slave)->closed; i++) {
        send_piece(&link, take_piece(&input));
        link_transfer(&link);
        slave_serve(slave);
        link_transfer(&link);
        for (; link_receive(&link, &packet); answers++)
            INSIST(packet.flags & PACKET_REPLY, "the DCU has sent a request");
    }
    INSIST(link.dropped == 0, "the DCU has sent a damaged frame");
    slave_free(slave);
    link_close(&link);
    streams_free(&streams);
    return answers > 0 || FAIL(err, "there was no answer");
}

static void sow_frames(seed_list *seeds)
{
    struct buffer piece = { 0 };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct buffer *out = seeds_add(seeds, label_printf("session-%zu", i).text);

        buffer_add_number(&piece, PACKET_HELLO, FRAME_HEAD);
        buffer_add_number(&piece, ISA_VERSION | 64 << 16 | UINT64_C(7) << 32, 8);
        add_piece(out, &piece);
        buffer_add_number(&piece, PACKET_MORE | 1 << 16, FRAME_HEAD);
        instruction_encode_bytes(&piece, ISA_OPEN, "", 0);
        add_piece(out, &piece);
        buffer_add_number(&piece, 2 << 16, FRAME_HEAD);
        loopback_assemble(&piece, i ? programs[i] : "describe\nlist 0");
        add_piece(out, &piece);
        buffer_add_number(&piece, UNFRAMED | UINT64_C(0x50d5) << 32, 8);
        add_piece(out, &piece);
        buffer_add_number(&piece, 3 << 16, FRAME_HEAD);
        add_piece(out, &piece);
    }
}

/* Replies. The first byte picks a display and a format, and each piece answers one request. */

static const char *const displays[] = {
    "activity pulse ack --interval 100us",
    "history noise",
    "spectrum pulse --to ack",
    "wordmap count --on pulse --counters 2",
    "state walk --trigger ack --count 2",
};

struct pretender {
    struct link link;
    struct scanner replies;
    struct channel *honest; /* answers in their place, for a seed, */
    struct buffer *seed;    /* which is kept here */
};

static bool answer(struct pretender *dcu, const struct packet *request)
{
    struct buffer reply = { 0 };
    struct packet packet = *request;

    packet.flags |= PACKET_REPLY;
    if (!(request->flags & PACKET_HELLO)) {
        if (dcu->honest)
            carry_out(dcu->honest,
                      (struct scanner){ .next = request->payload, .left = request->size }, SIZE_MAX,
                      &reply);
        else if (dcu->replies.left == 0)
            return false;

        struct scanner piece = dcu->honest ? fuzz_scan(&reply) : take_piece(&dcu->replies);

        packet.payload = piece.next;
        packet.size = piece.left;
    }
    link_send(&dcu->link, &packet);
    if (reply.size > 0)
        add_piece(dcu->seed, &reply);
    return true;
}

static void *pretend(void *context)
{
    struct pretender *dcu = context;
    struct pollfd watch[2];
    struct packet packet;

    while (!dcu->link.closed) {
        link_watch(&dcu->link, watch);
        poll(watch, COUNT_OF(watch), -1);
        link_transfer(&dcu->link);
        while (link_receive(&dcu->link, &packet))
            dcu->link.closed |= !answer(dcu, &packet);
    }
    link_close(&dcu->link);
    return NULL;
}

static bool measure_with(struct pretender *dcu, size_t choice, struct error *err)
{
    struct display display;
    pthread_t thread;
    int ends[2];

    INSIST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
               display_parse(displays[choice % COUNT_OF(displays)], &display, err),
           "cannot set up: %s", err->text);
    link_open(&dcu->link, ends[0], ends[0]);
    INSIST(pthread_create(&thread, NULL, pretend, dcu) == 0, "cannot start a thread");

    struct master *master =
        master_new(ends[1], ends[1], 0, &(struct master_settings){ .retry_ns = 20 * NS_PER_S });
    bool ok = trial_measure(
        (struct job){
            .origin = { .source = { .name = "test:" }, .length = "300us", .link = master },
            .displays = &display,
            .display_count = 1 },
        choice, err);

    master_free(master);
    pthread_join(thread, NULL);
    display_free(&display);
    return ok;
}

static bool run_replies(struct scanner input, struct error *err)
{
    size_t choice = input.left ? scanner_number(&input, 1) : 0;

    return measure_with(&(struct pretender){ .replies = input }, choice, err);
}

static void sow_first_reply(seed_list *seeds, const char *name, struct record record)
{
    struct buffer *seed = seeds_add(seeds, name);
    struct buffer reply = { 0 };

    record_encode(&reply, &record);
    buffer_add_number(seed, 0, 1);
    add_piece(seed, &reply);
}

static void sow_replies(seed_list *seeds)
{
    sow_first_reply(seeds, "bad-fault-without-text",
                    (struct record){ .type = RECORD_FAULT, .text = "" });
    sow_first_reply(seeds, "bad-result-too-soon", (struct record){ .type = RECORD_COUNTS });
    sow_first_reply(seeds, "bad-gap-too-soon",
                    (struct record){ .type = RECORD_GAP, .text = "lost" });
    for (size_t i = 0; i < COUNT_OF(displays); i++) {
        struct channel *channels[ISA_CHANNELS] = { 0 };
        struct buffer *seed = seeds_add(seeds, label_printf("job-%zu", i).text);
        struct streams streams;
        struct error err;

        INSIST(streams_init(&streams, &err), "%s", err.text);
        channels[0] = channel_new(&streams, channels);
        buffer_add_number(seed, i, 1);
        INSIST(measure_with(&(struct pretender){ .honest = channels[0], .seed = seed }, i, &err),
               "%s", err.text);
        channel_free(channels[0]);
        streams_free(&streams);
    }
}

const struct target request_target = { "request", run_requests, sow_requests };
const struct target frame_target = { "frame", run_frames, sow_frames };
const struct target reply_target = { "reply", run_replies, sow_replies };
