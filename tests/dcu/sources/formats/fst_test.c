/* FST files, against the same dumps as VCD; and reading only the probes and the time that are
 * needed. */
#include <unistd.h>

#include "tests/support/fst_sample.h"
#include "tests/support/loopback.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Where the sample's second block has its clock's chain. */
#define CLOCK_CHAIN "\0\6\21\4\6"

/* A block for every 100 s. `rare` is unknown across several, and `late` until the fifth. */
static const char testbench[] =
    "module t; reg clk = 0, late, rare = 0; reg [2:0] bits = 0; reg [69:0] wide = 0; event e;\n"
    "integer n = -3, seed = 1; real z = 0; always #5 clk = ~clk; always #100 $dumpflush;\n"
    "always @(posedge clk) begin bits <= $random(seed); n <= n + 1; z <= z + 0.25;\n"
    "  wide <= {wide, bits}; if (bits == 5) #2 ->e; if (bits == 6) bits[1] <= 1'bz; end\n"
    "initial begin $dumpfile(`FILE); $dumpvars; #150 rare = 1'bx; #300 late = 1; #170 rare = 1;\n"
    "  #103 $dumpoff; #40 $dumpon; #70 rare = 0; #20 $dumpall; #70 late = 0; #104 $finish; end\n"
    "endmodule\n";

static const struct fst_form usual = { FST_CHANGES_SHARED_SHORT, FST_HIERARCHY_LZ4, false };

static void need(const char *program)
{
    if (shell_run(-1, "command -v %s", program).status != 0)
        skip();
}

static void simulate(void)
{
    need("iverilog");
    if (access("t.fst", F_OK) == 0)
        return;
    shell_write_text("t.v", testbench);
    shell_run(0, "iverilog '-DFILE=\"t.vcd\"' t.v && vvp a.out && "
                 "iverilog '-DFILE=\"t.fst\"' t.v && vvp a.out -fst");
}

/* `command` has $f for the file. */
static void expect_alike(const char *vcd, const char *fst, const char *command)
{
    shell_run(0,
              "f=%s; %s --format csv >truth && f=%s && %s --format csv >ours && "
              "test $(wc -l <truth) -gt 1 && diff truth ours >&2",
              vcd, command, fst, command);
}

static void write_sample(const char *path, struct fst_form form)
{
    struct buffer file = { 0 };

    fst_sample(form, &file);
    shell_write(path, file.bytes, file.size);
    buffer_free(&file);
}

static void write_damaged_sample(const char *part, size_t size, size_t at, uint8_t byte)
{
    struct buffer file = { 0 };

    fst_sample(usual, &file);

    uint8_t *found = memmem(file.bytes, file.size, part, size);

    REQUIRE(found, "the sample lacks that part");
    found[at] = byte;
    shell_write("x", file.bytes, file.size);
    buffer_free(&file);
}

TEST(every_form_gives_what_the_vcd_gives)
{
    static const struct fst_form forms[] = {
        { FST_CHANGES, FST_HIERARCHY_LZ4, true },
        { FST_CHANGES_SHARED, FST_HIERARCHY_LZ4_TWICE, false },
        { FST_CHANGES_SHARED_SHORT, FST_HIERARCHY_LZ4, false },
    };

    shell_write_text("x.vcd", fst_sample_vcd);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_sample("x", forms[i]);
        expect_alike("x.vcd", "x", "pdu activity $f --threshold 1 --interval 20ns");
    }
    expect_alike("x.vcd", "x", "pdu wordmap $f t.mode");
    assert_contains(shell_run(0, "pdu probes x").out, "x: FST, ");
}

TEST(enumerations_name_the_values)
{
    struct buffer code = { 0 };
    struct loopback loop = { 0 };

    write_sample("x", usual);
    loopback_start(&loop);
    instruction_encode_bytes(&code, ISA_OPEN, "x", 1);
    EMIT(&code, DESCRIBE, 0);
    assert_contains(loopback_call(&loop, 0, &code),
                    "name p384 0x1 \"WAIT\"\nname p384 0x2 \"RUN ON\"\n");
    loopback_stop(&loop);
}

/* Past 64 kB in a chain, FastLZ has its second level. */
TEST(every_packing_is_read_from_files_and_pipes)
{
    need("vcd2fst");
    shell_run(0,
              "awk 'BEGIN { print \"$timescale 1ns $end\\n$var wire 32 ! a $end\\n"
              "$enddefinitions $end\"; for (t = 0; t < 15000; t++) { v = \"\";"
              "  for (n = t > 14000 ? 7 : t %% 2500 * 40503; n > 0; n = int(n / 2)) v = n %% 2 v;"
              "  print \"#\" t \"\\nb0\" v \" !\" } }' >p.vcd\n"
              "pdu activity p.vcd --format csv >truth && for packing in -4 -F -Z -c; do\n"
              "  vcd2fst $packing p.vcd p.fst >log && pdu activity p.fst --format csv >ours &&\n"
              "  diff truth ours >&2 || exit 1\n"
              "done && cat p.fst | pdu activity - --for 1h --format csv | diff truth - >&2");
}

TEST(a_simulation_gives_the_same_in_both_formats)
{
    simulate();
    expect_alike("t.vcd", "t.fst", "pdu activity $f --threshold 9 --interval 30s");
    expect_alike("t.vcd", "t.fst", "pdu wordmap $f t.bits --clock t.clk");
    expect_alike("t.vcd", "t.fst", "pdu spectrum $f t.e --period --start 555s");
}

TEST(a_late_start_loses_no_edge)
{
    static const unsigned starts[] = { 1, 201, 206, 450, 610, 620, 740, 763, 790, 1000 };

    simulate();
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        expect_alike("t.vcd", "t.fst",
                     label_printf("pdu activity $f clk rare e --start %us", starts[i]).text);
}

TEST(only_the_signals_and_blocks_that_are_needed_are_unpacked)
{
    write_damaged_sample(CLOCK_CHAIN, sizeof CLOCK_CHAIN - 1, 0, 99);
    assert_contains(shell_run(2, "pdu activity x t.clk").err,
                    "x is damaged in the changes of a signal, at byte ");
    shell_run(0, "pdu activity x t.done");
    write_damaged_sample("\0\0\6\4", 4, 0, 99);
    shell_run(2, "pdu activity x t.clk");
    assert_contains(shell_run(0, "pdu activity x t.clk --start 25ns --format json").out,
                    "\"pulses\":2");
    shell_run(2, "pdu activity x 'divide(t.clk, 2)' --start 25ns");
}

/* The second of three parts has a wrong checksum. */
TEST(a_session_seeks_past_the_parts_before_the_start)
{
    need("sigrok-cli");
    shell_run(0, "yes ABC | head -c 12000000 >raw && "
                 "sigrok-cli -I binary:numchannels=8:samplerate=1000000 -i raw -o s.sr");
    shell_run(0, "cat raw | pdu activity - D0 --raw 8 --rate 1MHz --start 11.000001s --interval 1h "
                 "--format csv | cut -d , -f 4- >truth\n"
                 "pdu activity raw D0 --raw 8 --rate 1MHz --start 11.000001s --format csv |"
                 "  cut -d , -f 4- | diff truth - >&2 || exit 1\n"
                 "at=$(grep -abo logic-1-2 s.sr | head -n 1 | cut -d : -f 1)\n"
                 "printf damaged | dd of=s.sr bs=1 seek=$((at + 100)) conv=notrunc &&\n"
                 "pdu activity s.sr 0 --start 11.000001s --format csv |"
                 "  cut -d , -f 4- | diff truth - >&2");
    shell_run(2, "pdu activity s.sr 0");
}

static void ask_both(struct loopback *loop, const char *text)
{
    char *truth = memory_text(loopback_send(loop, 0, text));

    REQUIRE(!strstr(truth, "fault"), "%s", truth);
    assert_string_equal(loopback_send(loop, 1, text), truth);
    free(truth);
}

/* The first channel has asked for every lane from the start. */
static void connect_late(const char *path, uint64_t seed)
{
    static const unsigned lanes[] = { 0, 2, 4, 6, 8, 10, 11, 14 };
    static const char *const clocks[] = { "", "connect n2, p256\nclock n2", "resample 2/7" };
    struct loopback loop = { 0 };
    uint64_t tick = 0;

    loopback_start(&loop);
    loopback_open(&loop, 0, NULL, path);
    loopback_open(&loop, 1, NULL, path);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        loopback_send(&loop, 0, label_printf("connect n2, p%u\nrelease n2", 64 * lanes[i]).text);
    if (seed % 3 > 0)
        ask_both(&loop, clocks[seed % 3]);
    for (unsigned i = 0, first = (unsigned)seed; i < COUNT_OF(lanes); i++) {
        char *text = NULL;

        tick += (seed * 2654435761U >> 3 * i) % (seed % 3 == 0 ? 290 : seed % 3 == 1 ? 29 : 83);
        text = memory_format("advance %" PRIu64 "\n%s", tick, (seed >> i) & 1 ? "look" : "");
        ask_both(&loop, text);
        free(text);
        text = memory_format("connect n%u, p%u\ncounters u%u, n%u\nstart u%u, 0\n"
                             "trace u%u, n%u\nstart u%u, 0",
                             i + 2, 64 * lanes[(first + 3 * i) % COUNT_OF(lanes)], i, i + 2, i,
                             i + 10, i + 2, i + 10);
        ask_both(&loop, text);
        free(text);
    }
    ask_both(&loop, "advance never");
    loopback_stop(&loop);
}

TEST(a_probe_that_is_connected_late_has_its_past)
{
    simulate();
    for (uint64_t seed = 0; seed < 24; seed++)
        connect_late(seed < 18 ? "t.fst" : "t.vcd", seed);
}

TEST(a_snapshot_has_probes_that_nothing_else_uses)
{
    simulate();
    shell_write_text("p.mp", "sleep 650s\nsnapshot \"late.vcd\" of [\"t.bits\", \"t.rare\"] "
                             "before 400s after 50s\nsleep 100s\n");
    shell_run(
        0, "pdu run p.mp t.vcd --force && mv late.vcd truth && pdu run p.mp t.fst && "
           "grep -v 'date\\|comment' truth >a && grep -v 'date\\|comment' late.vcd | diff a - >&2");
}

TEST(a_file_that_has_changed_is_not_read_again)
{
    struct loopback loop = { 0 };

    write_sample("x", usual);
    loopback_start(&loop);
    loopback_open(&loop, 0, NULL, "x");
    loopback_send(&loop, 0, "connect n2, p0\nadvance 25");
    shell_run(0, "cp x y && mv y x");
    assert_contains(loopback_send(&loop, 0, "connect n3, p128"),
                    "x has changed since it was opened");
    loopback_stop(&loop);
}

TEST(a_killed_simulation_is_read_as_far_as_it_goes)
{
    need("iverilog");
    shell_write_text("k.v", "module t; reg a = 0; initial begin $dumpfile(\"k.fst\"); $dumpvars;\n"
                            "repeat (6) #10 a = ~a; $dumpflush; repeat (2) #10 a = ~a;\n"
                            "$display(\"ready\"); $fflush; forever #1; end endmodule\n");
    shell_run(0, "iverilog k.v && sh -c 'echo $$ >pid; exec vvp a.out -fst' |"
                 "{ grep -q ready; kill -KILL $(cat pid); }");

    struct shell_result result = shell_run(2, "pdu activity k.fst --format csv");

    assert_contains(result.out, "t.a,s,0,50,50,20,0.4,3,0\n");
    assert_contains(result.err, "k.fst is cut short, since its simulation was killed");
    assert_contains(shell_run(2, "rm k.fst.hier; pdu activity k.fst").err, "k.fst.hier beside it");
}

/* The event fires four times: also with a $dumpall, and with a change of everything else. */
TEST(dumpall_and_dumplimit_are_told_by_their_clues)
{
    need("iverilog");
    shell_write_text(
        "d.v", "module t; reg a = 0; event e; initial begin $dumpfile(\"d.fst\");\n"
               "$dumpvars; `LIMIT; #10 ->e; #10 $dumpall; #10 a = 1; ->e; #10 ->e; $dumpall;\n"
               "#10 a = 0; $dumpall; #10 $dumpflush; a = 1; #10 ->e; #10 $dumpall; #10 $finish;\n"
               "end endmodule\n");

    struct shell_result whole = shell_run(
        0, "iverilog -DLIMIT= d.v && vvp a.out -fst >log && pdu activity d.fst t.e --format json");

    assert_contains(whole.out, "\"pulses\":4");
    assert_string_equal(whole.err, "");
    assert_contains(
        shell_run(0, "iverilog '-DLIMIT=$dumplimit(1)' d.v && vvp a.out -fst && pdu activity d.fst")
            .err,
        "d.fst is cut short by the simulation's $dumplimit, unless");
    /* As if the writer's memory had been 32 bytes, so that the block ended by itself. */
    assert_contains(shell_run(2, "printf '\\0\\0\\0\\0\\0\\0\\0\\40' | dd of=d.fst bs=1 seek=33 "
                                 "conv=notrunc; pdu activity d.fst")
                        .err,
                    "$dumplimit; raise that");
}

TEST(damage_is_refused_with_its_place)
{
    static const struct {
        const char *part;
        size_t size, at;
        uint8_t byte;
        const char *message;
    } cases[] = {
        { "\x49", 1, 20, 0, "damaged in its header, at byte 25" },
        { "\xf7"
          "a test",
          7, 0, 0x80, "a timescale of 1e-128 s" },
        { "\7x00", 4, 0, 6, "damaged in the first values of a block" },
        { "\24\12\12\12", 4, 3, 99, "damaged in the times of a block" },
        { CLOCK_CHAIN, 5, 4, 0x7e, "damaged in the changes of a signal" },
        { "\xfe\0t", 3, 2, 0, "damaged in the names of its signals" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_damaged_sample(cases[i].part, cases[i].size, cases[i].at, cases[i].byte);
        assert_contains(shell_run(2, "pdu activity x").err, cases[i].message);
    }
    write_sample("y", usual);
    assert_contains(shell_run(2, "head -c 99 y >x; pdu activity x").err, "within its header");
    assert_contains(shell_run(2, "head -c 400 y >x; pdu activity x").err,
                    "before its first values");
    assert_contains(shell_run(2, "head -c -9 y >x; pdu activity x").err, "signals are lost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_what_the_vcd_gives),
        cmocka_unit_test(enumerations_name_the_values),
        cmocka_unit_test(every_packing_is_read_from_files_and_pipes),
        cmocka_unit_test(a_simulation_gives_the_same_in_both_formats),
        cmocka_unit_test(a_late_start_loses_no_edge),
        cmocka_unit_test(only_the_signals_and_blocks_that_are_needed_are_unpacked),
        cmocka_unit_test(a_session_seeks_past_the_parts_before_the_start),
        cmocka_unit_test(a_probe_that_is_connected_late_has_its_past),
        cmocka_unit_test(a_snapshot_has_probes_that_nothing_else_uses),
        cmocka_unit_test(a_file_that_has_changed_is_not_read_again),
        cmocka_unit_test(a_killed_simulation_is_read_as_far_as_it_goes),
        cmocka_unit_test(dumpall_and_dumplimit_are_told_by_their_clues),
        cmocka_unit_test(damage_is_refused_with_its_place),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
