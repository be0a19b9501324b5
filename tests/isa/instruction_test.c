/* The instruction table, as bytes and as text. */
#include "dcu/engine/panel/module.h"
#include "isa/assembler.h"
#include "isa/instruction.h"
#include "isa/listing.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

static struct error err;

static bool find_probe(void *context, const char *name, uint32_t *id, struct error *failure)
{
    (void)context;
    *id = 42;
    return strcmp(name, "a; b, c") == 0 || FAIL(failure, "no probe %s", name);
}

/* The listing of what `text` assembles to on a 2 MHz source, or else the error. */
static const char *relisted(const char *text)
{
    static struct buffer listing;
    struct assembler_target target = { timebase_seconds(RATIO(1, 2000000), 0), find_probe, NULL };
    struct assembly assembly;

    listing.size = 0;
    if (assemble("x.s", text, &target, &assembly, &err))
        listing_add_code(&listing, "", assembly.code.bytes, assembly.code.size);
    else
        buffer_add_text(&listing, err.text);
    assembly_free(&assembly);
    return buffer_text(&listing);
}

static struct instruction invent(const struct isa_info *info, struct chance *chance)
{
    static const uint8_t tail[] = { 'a', 'b', 'c', 'd', 'e', 'f' };
    struct instruction in = { .opcode = info->opcode, .tail = tail };
    uint64_t *arg = in.arg;

    for (const char *letter = info->operands; *letter; letter++) {
        if (strchr("lsb", *letter))
            in.count = chance_below(chance, 4);
        else if (strchr("qtfr", *letter))
            *arg++ = chance_one_in(chance, 4) ? UINT64_MAX : chance_size(chance, 63);
        else if (strchr("nxp", *letter))
            *arg++ = chance_below(chance, ISA_NODES);
        else if (*letter == 'u')
            *arg++ = chance_below(chance, chance_one_in(chance, 2) ? 256 : ISA_UNITS);
        else
            *arg++ = *letter == 'a' ? 0 : chance_below(chance, *letter == 'k' ? 16 : 256);
        if (strchr("fr", *letter))
            *arg++ = chance_size(chance, 63);
    }
    return in;
}

static size_t count_of(const char *text, const char *letters)
{
    size_t count = 0;

    for (; *text; text++)
        count += strchr(letters, *text) != NULL;
    return count;
}

TEST(every_entry_of_the_table_is_complete)
{
    struct buffer reference = { 0 };

    listing_add_reference(&reference);
    for (const struct isa_info *info = isa_table; info < isa_table + isa_table_size; info++) {
        size_t operands = strlen(info->operands);

        assert_ptr_equal(isa_find_opcode(info->opcode), info);
        assert_ptr_equal(isa_find_name(info->name), info);
        assert_true(info->opcode < ISA_ESCAPE || info->opcode >> 8 == ISA_ESCAPE);
        assert_int_equal(count_of(info->operands, "nukcpaxqdtfrlsb"), operands);
        assert_true(!strrchr(info->operands, 'u') ||
                    strrchr(info->operands, 'u') == info->operands);
        assert_true(strcspn(info->operands, "lsb") + 1 >= operands);
        assert_true(strcspn(info->operands, "lsb") + count_of(info->operands, "fr") <=
                    ISA_OPERANDS);
        assert_int_equal(count_of(info->synopsis, ",") + (*info->synopsis != 0), operands);
        assert_contains(buffer_text(&reference), info->effect);
        assert_int_equal(info->class == ISA_CLASS_MODULE, module_find_class(info->opcode) != NULL);
        assert_true(!isa_makes_node(info->opcode) || info->operands[0] == 'n');
    }
    assert_null(isa_find_opcode(0));
    buffer_free(&reference);
}

TEST(the_encoding_is_little_endian_and_as_published)
{
    struct buffer code = { 0 };

    EMIT(&code, CONNECT, 0x102, 0x3040506);
    instruction_encode_list(&code, INSTRUCTION(COUNTERS, 9), (uint16_t[]){ 2, 0x103 }, 2);
    instruction_encode_bytes(&code, ISA_ECHO, "!", 1);
    assert_int_equal(code.size, 24);
    assert_memory_equal(code.bytes, "\x10\2\1\6\5\4\3\x20\x09\2\0\0\0\2\0\3\1\xf0\1\1\0\0\0!", 24);
    buffer_free(&code);
}

TEST(every_instruction_decodes_as_encoded_and_no_part_of_it_does)
{
    struct chance chance = { 1 };

    for (size_t i = 0; i < 20 * isa_table_size; i++) {
        struct instruction in = invent(&isa_table[i % isa_table_size], &chance);
        struct instruction out;
        struct buffer code = { 0 };

        instruction_encode(&code, &in);
        for (size_t size = 1; size < code.size; size++)
            assert_false(instruction_decode(&(struct scanner){ code.bytes, size, 0 }, &out, &err));

        struct scanner whole = { .next = code.bytes, .left = code.size };

        assert_true(instruction_decode(&whole, &out, &err));
        assert_true(whole.left == 0 && out.opcode == in.opcode && out.count == in.count);
        assert_memory_equal(out.arg, in.arg, sizeof in.arg);
        buffer_free(&code);
    }
}

TEST(a_listing_assembles_to_the_same_bytes)
{
    struct assembler_target target = { .timebase = TIMEBASE_CYCLES };
    struct chance chance = { 2 };
    struct buffer code = { 0 };
    struct buffer listing = { 0 };
    struct assembly assembly;

    for (size_t i = 0; i < 20 * isa_table_size; i++) {
        const struct isa_info *info = &isa_table[i % isa_table_size];
        struct instruction in = invent(info, &chance);

        if (info->place & ISA_STORED)
            instruction_encode(&code, &in);
    }
    listing_add_code(&listing, "", code.bytes, code.size);
    REQUIRE(assemble("x.s", buffer_text(&listing), &target, &assembly, &err), "%s", err.text);
    assert_int_equal(assembly.code.size, code.size);
    assert_memory_equal(assembly.code.bytes, code.bytes, code.size);
    assembly_free(&assembly);
    buffer_free(&code);
    buffer_free(&listing);
}

TEST(times_names_and_labels_are_resolved)
{
    assert_string_equal(relisted("top: WAIT n2, 1.2us ; rounded up\n  unless end\n"
                                 "start u0, 1.2us\njump top\nend:"),
                        "L0:\nwait n2, 3\nunless L39\nstart u0, 12/5\njump L0\nL39:\n");
    assert_string_equal(relisted("connect n2, \"a; b, c\" ; odd"), "connect n2, p42\n");
    assert_string_equal(relisted("resample 1kHz\nsleep 1s"), "resample 1000\nsleep 1000\n");
}

TEST(a_mistake_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        { "halt\n\nwiat n2, 1", "x.s:3: \"wiat\" is not an instruction; did you mean WAIT?" },
        { "jump away", "x.s:1: there is no label \"away\"" },
        { "a:\na:", "x.s:2: the label \"a\" is defined twice" },
        { "and n2, n3", "too few operands; AND takes node, a, b" },
        { "halt 1", "too many operands; HALT takes none" },
        { "not n2, u1", "expected a node, n0 to n32767, but found \"u1\"" },
        { "set r16, 1", "expected a register, r0 to r15" },
        { "start u0, 1/0", "\"0\" is not a whole number from 1" },
        { "sleep soon", "\"soon\" is not a time" },
        { "connect n2, \"b\"", "x.s:1: no probe b" },
        { "close", "CLOSE is the PDU's to send" },
        { "clock n2\nsleep 1us", "x.s:2: time counts in cycles" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(relisted(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_of_the_table_is_complete),
        cmocka_unit_test(the_encoding_is_little_endian_and_as_published),
        cmocka_unit_test(every_instruction_decodes_as_encoded_and_no_part_of_it_does),
        cmocka_unit_test(a_listing_assembles_to_the_same_bytes),
        cmocka_unit_test(times_names_and_labels_are_resolved),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
