/* From the text of a signal to the panel's instructions: syntax, names, and the circuit. */
#include "isa/listing.h"
#include "signals-lib/compiler.h"
#include "signals-lib/expression.h"
#include "tests/support/test.h"

static const struct probe catalogue[] = {
    { .name = "a", .id = 0 },
    { .name = "b", .id = 1 },
    { .name = "3", .id = 2 },
    { .name = "/RD", .id = 3 },
    { .name = "Chip Select (n)", .id = 4 },
    { .name = "a", .id = 5 },
    { .name = "A0", .id = 6 },
    { .name = "A1", .id = 7 },
    { .name = "top.cpu.clk", .id = 8 },
    { .name = "top.dma.clk", .id = 9 },
    { .name = "top.Ready", .id = 10 },
    { .name = "bit[1]", .id = 11 },
    { .name = "bit[0]", .id = 12 },
    { .name = "core[2].busy", .id = 13 },
    { .name = "x|y", .id = 14 },
    { .name = "top.addr", .id = 20, .vector = true, .left = 3 },
    { .name = "up", .id = 30, .vector = true, .left = 1, .right = 3 },
    { .name = "wide", .id = 100, .vector = true, .left = 4999 },
    { .name = "tb.\\mem[0]", .id = 40, .vector = true, .left = 1 },
    { .name = "tb.core.regs[3]", .id = 42, .vector = true, .left = 1 },
    { .name = "tb.\\up[1]", .id = 44, .vector = true, .left = 1 },
    { .name = "u_fifo/wr_en", .id = 46 },
    { .name = "u_fifo/full", .id = 47 },
    { .name = "ctrl:u|full", .id = 48 },
    { .name = "ctrl:u|idle", .id = 49 },
    { .name = "/RD", .id = 50 },
    { .name = "GPIO22", .other_name = "22", .id = 51 },
    { .name = "volts", .kind = PROBE_NUMBER },
};

static struct buffer said, result;
static struct probes *probes;
static struct scope scope;
static struct error err;

static void say(void *context, const char *text)
{
    buffer_printf(context, "%s\n", text);
}

static int set_up(void **state)
{
    static const struct notes notes = { say, &said };

    (void)state;
    probes = probes_new();
    for (size_t i = 0; i < COUNT_OF(catalogue); i++)
        probes_add(probes, &catalogue[i]);
    probes_index(probes);
    scope = (struct scope){ .probes = probes,
                            .timebase = timebase_seconds(RATIO(1, 1000000), 0),
                            .notes = &notes };
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    probes_free(probes);
    return 0;
}

static const char *take_code(struct circuit *circuit)
{
    struct buffer *code = circuit_code(circuit);

    result.size = 0;
    listing_add_code(&result, "", code->bytes, code->size);
    code->size = 0;
    return buffer_text(&result);
}

static bool compile_into(struct circuit *circuit, const char *text, struct node_word *value)
{
    struct compiler *compiler = compiler_new(&scope, circuit);
    bool ok = compiler_value(compiler, text, value, &err);

    compiler_free(compiler);
    return ok;
}

/* The instructions, or else the error. */
static const char *compiled(const char *text)
{
    struct circuit *circuit = circuit_new();
    struct node_word value;

    said.size = 0;

    const char *answer = compile_into(circuit, text, &value) ? take_code(circuit) : err.text;

    circuit_free(circuit);
    return answer;
}

static const char *compiled_nest(const char *open, size_t depth, const char *close)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i <= 2 * depth; i++)
        buffer_add_text(&text, i < depth ? open : i == depth ? "a" : close);

    const char *answer = compiled(buffer_text(&text));

    buffer_free(&text);
    return answer;
}

TEST(exact_names_need_no_quotes_and_give_no_note)
{
    static const char *const cases[][2] = {
        { "Chip Select (n)", "connect n2, p4\n" },
        { "(\"Chip Select (n)\")", "connect n2, p4\n" },
        { "x|y", "connect n2, p14\n" },
        { "a#2", "connect n2, p5\n" },
        { "!3", "connect n2, p2\nnot n3, n2\n" },
        { "(/RD)", "connect n2, p3\n" },
        { "(core[2].busy)", "connect n2, p13\n" },
        { "A[1:0]", "connect n2, p7\nconnect n3, p6\n" },
        { "A[0]", "connect n2, p6\n" },
        { "bit", "connect n2, p11\nconnect n3, p12\n" },
        { "top.addr[1:2]", "connect n2, p21\nconnect n3, p22\n" },
        { "up", "connect n2, p32\nconnect n3, p31\nconnect n4, p30\n" },
        { "up[3]", "connect n2, p30\n" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(compiled(cases[i][0]), cases[i][1]);
        assert_int_equal(said.size, 0);
    }
}

TEST(case_and_scopes_may_be_left_out_with_one_note)
{
    assert_string_equal(compiled("{ready, ready}"), "connect n2, p10\n");
    assert_string_equal(buffer_text(&said), "\"ready\" is taken to mean \"top.Ready\"\n");
    assert_string_equal(compiled("dma.clk"), "connect n2, p9\n");
    assert_string_equal(compiled("addr[3:2]"), "connect n2, p23\nconnect n3, p22\n");
}

TEST(a_mistake_is_explained)
{
    static const char *const cases[][2] = {
        { "clk", "any of 2 signals; name one in full: \"top.cpu.clk\", \"top.dma.clk\"" },
        { "raedy", "there is no signal \"raedy\"; the nearest is \"top.Ready\"" },
        { "top.addr[4]", "there is no signal \"top.addr[4]\"" },
        { "", "column 1: expected a signal, but the expression ends" },
        { "a & ", "column 5: expected a signal, but the expression ends" },
        { "a &&& b", "column 5: expected a signal, but found \"&\"" },
        { "(a & b", "column 7: expected an operator or \")\"" },
        { "!a b", "column 4: expected an operator, such as" },
        { "\"a", "expected the closing quote" },
        { "{a b}", "expected \",\" or \"}\"" },
        { "!A[1:]", "expected a bit number" },
        { "fliter(a, 1us)", "no function \"fliter\"; did you mean filter?" },
        { "filter(a, soon)", "column 11: \"soon\" is not a time" },
        { "!clock(2)", "goes in double quotes" },
        { "filter(a)", "expected \",\" as in filter(W, TIME)" },
        { "filter(a, 5)", "\"5\" needs a unit" },
        { "latch(a, b, a)", "expected \")\" as in latch(A, B)" },
        { "lut(1, a, b)", "as in lut(TABLE, A, B, C, D), but" },
        { "seq(a, b", "as in seq(A, B, ..., within: TIME), but" },
        { "divide(a, 0)", "\"0\" is not a whole number from 1" },
        { "lut(0x10000, a, a, a, a)", "from 0 to 65535" },
        { "burst(a, 65537, 1us)", "from 1 to 65536" },
        { "a & top.addr", "\"top.addr\" is a word of 4 bits where a signal must stand" },
        { "top.addr < 0b1x", "go only with == and !=" },
        { "top.addr == 0xg", "\"0xg\" is not a whole number of up to 4096 bits" },
        { "wide", "more than the 4096 bits" },
        { "wide[64:0]", "more than the 64 bits" },
        { "{wide[63:0], a}", "more than the 64 bits" },
        { "top.addr == 4'h1f", "does not fit in its own 4 bits" },
        { "top.addr == -1", "for two's complement, write signed(W)" },
        { "signed(top.addr) < 8", "from -8 to 7" },
        { "signed(top.addr) > -9", "from -8 to 7" },
        { "top.addr + 0b1x", "go only with == and !=" },
        { "(top.addr + 1)[5]", "has the bits [4:0]" },
        { "bit & up", "these have 2 and 3 bits" },
        { "bit && bit", "is a word of 2 bits where a signal must stand" },
        { "bit & 4", "from 0 to 3" },
        { "{a, 0x3}", "needs its number of bits" },
        { "hold(a)", "write hold(W, on: S)" },
        { "hold(a, at: b)", "hold takes no \"at\"" },
        { "hold(a, on: b, on: b)", "given twice" },
        { "hold(a, on: b, latch: late)", "is none of before|after" },
        { "volts", "is a variable without bits, not a wire" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(compiled(cases[i][0]), cases[i][1]);
}

TEST(scopes_of_any_tool_and_backslashes_may_be_left_out)
{
    static const char *const cases[][2] = {
        { "mem[0]", "{\"tb.\\\\mem[0][1]\", \"tb.\\\\mem[0][0]\"}" },
        { "tb.mem[0]", "tb.\\mem[0]" },
        { "\\mem[0]", "tb.\\mem[0]" },
        { "regs[3]", "tb.core.regs[3]" },
        { "regs[3] == 2", "tb.core.regs[3][1:0] == 2" },
        { "regs[3][1]", "tb.core.regs[3][1]" },
        { "UP[1]", "up[1]" },
        { "wr_en", "u_fifo/wr_en" },
        { "idle", "ctrl:u|idle" },
        { "!22", "!GPIO22" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *full = memory_text(compiled(cases[i][1]));

        assert_contains(full, "connect");
        assert_string_equal(compiled(cases[i][0]), full);
        free(full);
    }
    assert_contains(compiled("full"), "could be any of 2 signals");
    assert_contains(compiled("RD"), "there is no signal \"RD\"");
    assert_contains(compiled("wr_em"), "the nearest is \"u_fifo/wr_en\"");
    assert_contains(compiled("a & regs[3]"), "is a word of 2 bits");
}

TEST(numbers_have_many_spellings)
{
    static const char *const cases[][2] = {
        { "top.addr == 4'hA", "top.addr == 10" },
        { "top.addr == 32'o1_2", "top.addr == 'd10" },
        { "top.addr == 4'bx1", "top.addr == 0bxxx1" },
        { "top.addr == 8'h0x", "top.addr == 4'bxxxx" },
        { "signed(top.addr) < 4'shf", "signed(top.addr) < -1" },
        { "signed(top.addr) == -4'd8", "signed(top.addr) == 0x8" },
        { "signed(top.addr) < -4'shf", "signed(top.addr) < 1" },
        { "top.addr == -0", "top.addr == 0" },
        { "9 <= top.addr", "top.addr >= 9" },
        { "0b1x == top.addr", "top.addr == 0b1x" },
        { "(3 == a)", "\"3\" == a" },
        { "(12 & top.addr) == 0", "(top.addr & 4'hc) == 0" },
        { "$signed(top.addr) < 0", "signed(top.addr) < 0" },
        { "bit ^ A[1:0]", "bit ^ {A1, A0}" },
        { "a | b && ~a", "(a | b) & !a" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *plain = memory_text(compiled(cases[i][1]));

        assert_contains(plain, "connect");
        assert_string_equal(compiled(cases[i][0]), plain);
        free(plain);
    }
}

TEST(a_comparison_that_cannot_hold_is_refused)
{
    assert_contains(compiled("top.addr == 16"), "unsigned word of 4 bits, from 0 to 15");
}

TEST(nesting_ends_at_200)
{
    assert_string_equal(compiled_nest("(", 200, ")"), "connect n2, p0\n");
    assert_contains(compiled_nest("divide(", 200, ", 2)"), "divide n202, n201, 2");
    assert_contains(compiled_nest("(", 201, ")"), "nested more than 200 deep");
    assert_contains(compiled_nest("!", 100000, ""), "nested more than 200 deep");
    assert_contains(compiled_nest("b^", 5000, ""), "xor");
}

TEST(the_panels_limits_are_named)
{
    struct buffer text = { 0 };

    assert_contains(compiled_nest("b^", ISA_NODES, ""), "limit of 32,768 nodes");
    for (int i = 0; i <= ISA_SEQUENCE_STEPS; i++)
        buffer_add_text(&text, i ? ",a" : "seq(a");
    buffer_add_text(&text, ")");
    assert_contains(compiled(buffer_text(&text)), "up to 64 steps");
    buffer_free(&text);
}

TEST(any_name_can_be_quoted)
{
    static const char *const names[] = { "plain.1", "7up", "a \"b\" \\", "x|y" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *quoted = expression_quote(names[i]);
        struct term *term = expression_parse(quoted, &err);

        REQUIRE(term && term->kind == TERM_NAME, "%s is no name", quoted);
        assert_string_equal(term->text, names[i]);
        assert_int_equal(*quoted == '"', i > 0);
        term_free(term);
        free(quoted);
    }
}

TEST(every_probe_is_found_by_the_name_that_is_listed)
{
    uint64_t count = 0;

    for (struct pin pin = PIN_BEFORE_FIRST; probes_next(probes, &pin); count++) {
        pin_list found = { 0 };

        assert_true(probes_find(probes, probes_name(probes, pin, &result), &found));
        assert_int_equal(found.count, 1);
        assert_memory_equal(found.items, &pin, sizeof pin);
        free(found.items);
    }
    assert_int_equal(count, 15 + 4 + 3 + 5000 + 12);
    assert_int_equal(count, probes_pin_count(probes));
}

TEST(equal_nodes_are_shared_and_unwanted_ones_swept)
{
    struct circuit *circuit = circuit_new();
    struct node_word kept;
    struct node_word other;

    assert_true(compile_into(circuit, "!a", &kept));
    assert_true(compile_into(circuit, "(!a & b) | (b & !!!a)", &other));
    assert_string_equal(take_code(circuit),
                        "connect n2, p0\nnot n3, n2\nconnect n4, p1\nand n5, n3, n4\n"
                        "or n6, n5, n5\n");
    circuit_keep(circuit, &(node_list){ kept.bits, 1, 1 });
    circuit_sweep(circuit);
    assert_string_equal(take_code(circuit), "release n6\nrelease n5\nrelease n4\n");
    assert_true(compile_into(circuit, "{!a, b}", &other));
    assert_string_equal(take_code(circuit), "connect n4, p1\n");
    circuit_sweep(circuit);
    assert_string_equal(take_code(circuit), "release n4\nrelease n3\nrelease n2\n");
    circuit_free(circuit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_names_need_no_quotes_and_give_no_note),
        cmocka_unit_test(case_and_scopes_may_be_left_out_with_one_note),
        cmocka_unit_test(a_mistake_is_explained),
        cmocka_unit_test(scopes_of_any_tool_and_backslashes_may_be_left_out),
        cmocka_unit_test(numbers_have_many_spellings),
        cmocka_unit_test(a_comparison_that_cannot_hold_is_refused),
        cmocka_unit_test(nesting_ends_at_200),
        cmocka_unit_test(the_panels_limits_are_named),
        cmocka_unit_test(any_name_can_be_quoted),
        cmocka_unit_test(every_probe_is_found_by_the_name_that_is_listed),
        cmocka_unit_test(equal_nodes_are_shared_and_unwanted_ones_swept),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
