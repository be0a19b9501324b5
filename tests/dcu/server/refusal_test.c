/* The DCU checks every instruction: it refuses a bad one, and goes on serving. */
#include <stdlib.h>

#include "dcu/server/self_test.h"
#include "tests/support/loopback.h"
#include "tests/support/naive_wave.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static struct loopback loop;

static void expect_fault(struct buffer *code, const char *message)
{
    assert_contains(loopback_call(&loop, 0, code), message);
    assert_contains(buffer_text(&loop.listing), "fault");
}

static void close_channel(void)
{
    struct buffer code = { 0 };

    EMIT(&code, CLOSE, 0);
    instruction_encode_bytes(&code, ISA_ECHO, "\x12", 1);
    assert_contains(loopback_call(&loop, 0, &code), "echo 12\n");
}

TEST(an_instruction_that_does_not_fit_the_machine_ends_its_request)
{
    static const char *const cases[][2] = {
        { "connect n3, p16", "the source has no probe p16" },
        { "connect n3, p0", "connected already" },
        { "not n1, n2", "node n1 is not free" },
        { "not n3, n3", "node n3 is not defined" },
        { "lut n3, 1, n2 n2", "a table takes 4 nodes" },
        { "sequence n3, 1,", "from 1 to 64 steps" },
        { "divide n3, n2, 0", "must be 1 or more" },
        { "burst n3, n2, 65537, 1", "up to 65536 rises" },
        { "field n3, n2, 0, 0", "node n2 is no module" },
        { "divide n3, n2, 2\nstrobe n4, n3, 1", "last field is 0" },
        { "divide n3, n2, 2\nfield n4, n3, 0, 64", "from 0 to 63" },
        { "release n0", "in use" },
        { "release n9", "not defined" },
        { "widths u0, n2\nrelease n2", "in use" },
        { "widths u0, n2\nperiods u0, n2", "unit u0 is taken" },
        { "counters u0, n2 n7", "node n7 is not defined" },
        { "changes u0, n1,", "a word has from 1 to 64 bits" },
        { "start u5, 0", "unit u5 is not set up" },
        { "sample u5", "unit u5 is not set up" },
        { "counters u0, n2\nbins u0, 0, 1", "must be a timer" },
        { "widths u0, n2\nstart u0, 1/2", "shorter than a tick" },
        { "widths u0, n2\nstart u0, 0\nstart u0, 0", "is running" },
        { "widths u0, n2\nstart u0, 0\nskip 9", "units are running" },
        { "advance 1\nclock n2", "before its cursor moves" },
        { "resample 1\nresample 1", "one sampling clock" },
        { "sleep 1", "SLEEP can only be stored" },
    };

    loopback_start(&loop);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer code = { 0 };

        loopback_open(&loop, 0, NULL, "test:");
        EMIT(&code, CONNECT, 2, 0);
        loopback_assemble(&code, cases[i][0]);
        EMIT(&code, MARK, 0);
        expect_fault(&code, cases[i][1]);
        assert_null(strstr(buffer_text(&loop.listing), "mark"));
        close_channel();
    }
    loopback_stop(&loop);
}

TEST(malformed_requests_and_programs_are_refused)
{
    struct buffer code = { 0 };

    loopback_start(&loop);
    buffer_add(&code, "\xee", 1);
    expect_fault(&code, "opcode 0xee is not an instruction");
    buffer_add(&code, "\x20\0\xff\xff\xff\xff", 6);
    expect_fault(&code, "COUNTERS: its operands are cut short");
    EMIT(&code, ADVANCE, 1);
    expect_fault(&code, "ADVANCE needs an open source");
    EMIT(&code, RATE, 1, 0);
    expect_fault(&code, "a denominator or a rate is 0");
    EMIT(&code, RAW, ISA_RAW_PROBES + 1);
    expect_fault(&code, "up to 65536 probes");
    EMIT(&code, ATTACH, 9, 0);
    expect_fault(&code, "channel c9 has no source");
    instruction_encode_bytes(&code, ISA_OPEN, "a\0b", 3);
    expect_fault(&code, "none of them 0");
    instruction_encode_bytes(&code, ISA_STORE, (uint8_t[]){ ISA_JUMP, 2, 0, 0, 0 }, 5);
    expect_fault(&code, "no instruction starts at 2");
    instruction_encode_bytes(&code, ISA_STORE, (uint8_t[]){ ISA_HALT, ISA_CLOSE }, 2);
    expect_fault(&code, "address 1: CLOSE cannot be stored");
    instruction_encode_bytes(&code, ISA_STORE, (uint8_t[]){ ISA_LOOP, 16, 0, 0, 0, 0 }, 6);
    expect_fault(&code, "the registers are r0 to r15");
    close_channel();
    loopback_stop(&loop);
}

static uint64_t invent_operand(char letter, struct chance *chance)
{
    if (chance_one_in(chance, 30))
        return chance_one_in(chance, 2) ? UINT64_MAX - chance_below(chance, 3)
                                        : chance_bits(chance);
    if (letter == 'p')
        return chance_below(chance, 8) * (chance_one_in(chance, 2) ? 128 : 1);
    if (strchr("tfr", letter))
        return chance_size(chance, letter == 'r' ? 32 : 13);
    return chance_below(chance, letter == 'u' ? 3 : 8);
}

/* Mostly with small operands, so that many get past the checks and meet each other. */
static void invent_instruction(struct buffer *code, struct chance *chance)
{
    const struct isa_info *info = &isa_table[chance_below(chance, isa_table_size)];
    struct instruction in = { .opcode = info->opcode };
    uint16_t nodes[6];
    uint64_t *arg = in.arg;

    if (info->place == ISA_SENT || (in.opcode == ISA_LIMIT && !chance_one_in(chance, 8)))
        return;
    for (const char *letter = info->operands; *letter; letter++) {
        *arg++ = invent_operand(*letter, chance);
        if (strchr("fr", *letter))
            *arg++ = invent_operand('q', chance);
    }
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = (uint16_t)chance_below(chance, 4);
    instruction_encode_list(code, in, nodes, chance_below(chance, COUNT_OF(nodes)));
}

/* Each is stored, since any may be. One that has not finished in a batch is dropped. */
static bool run_invented(struct chance *chance)
{
    struct buffer program = { 0 };
    struct buffer code = { 0 };
    struct error err;

    invent_instruction(&program, chance);
    if (program.size > 0 && chance_one_in(chance, 20))
        program.bytes[chance_below(chance, program.size)] ^= 0x21;
    instruction_encode_bytes(&code, ISA_STORE, program.bytes, program.size);
    EMIT(&code, RUN, loop.status.cursor + 2000);
    master_send(loop.master, 0, code.bytes, code.size);
    REQUIRE(master_await(loop.master, 0, &code, &err), "%s", err.text);
    loop.listing.size = 0;
    loopback_take(&loop, &code);
    buffer_free(&program);
    buffer_free(&code);
    return !strstr(buffer_text(&loop.listing), "fault");
}

TEST(random_instructions_never_bring_it_down)
{
    enum { ROUNDS = 100, INSTRUCTIONS = 150 };
    size_t accepted = 0;

    loopback_start(&loop);
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct chance chance = { seed };
        struct wave wave = wave_random(&chance, true);
        struct buffer code = { 0 };

        wave_write_vcd(&wave, &chance, "wave");
        free(wave.at);
        EMIT(&code, GRAIN, 100 + chance_size(&chance, 12));
        loopback_open(&loop, 0, &code, seed % 2 ? "wave" : "test:");
        loopback_send(&loop, 0,
                      seed % 2 ? "connect n2, p128\nconnect n3, p256"
                               : "connect n2, p12\nconnect n3, p14");
        for (int i = 0; i < INSTRUCTIONS; i++)
            accepted += run_invented(&chance);
        close_channel();
    }
    assert_in_range(accepted, ROUNDS * INSTRUCTIONS / 4, ROUNDS * INSTRUCTIONS * 3 / 4);
    loopback_stop(&loop);
}

TEST(its_own_checks_pass_and_find_an_injected_fault)
{
    struct kernels broken = self_test_broken_kernels();

    for (enum part part = PART_KERNELS; part <= PART_BUFFERS; part++) {
        assert_int_equal(self_test_run(part, kernels_best(), PART_NONE), 0);
        assert_int_not_equal(self_test_run(part, &broken, part), 0);
    }
}

TEST(an_injected_fault_spoils_its_channel_until_that_is_closed)
{
    static const enum part parts[] = { PART_PANEL, PART_COUNTERS, PART_NONE };

    loopback_start(&loop);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buffer code = { 0 };

        loopback_open(&loop, 0, NULL, "test:");
        if (parts[i] != PART_NONE)
            EMIT(&code, INJECT, parts[i]);
        loopback_assemble(
            &code,
            "connect n2, p0\nnot n3, n2\ncounters u0, n3\nstart u0, 0\nlimit 10\nadvance never");
        assert_contains(loopback_call(&loop, 0, &code),
                        parts[i] == PART_NONE ? "active 5, pulses 4" : "pulses 0");
        close_channel();
    }
    loopback_stop(&loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instruction_that_does_not_fit_the_machine_ends_its_request),
        cmocka_unit_test(malformed_requests_and_programs_are_refused),
        cmocka_unit_test(random_instructions_never_bring_it_down),
        cmocka_unit_test(its_own_checks_pass_and_find_an_injected_fault),
        cmocka_unit_test(an_injected_fault_spoils_its_channel_until_that_is_closed),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
