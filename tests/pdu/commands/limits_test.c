/* Each stated limit: what stands at it works, and what passes it is refused by name. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Shell functions: N copies of a text, and a VCD with these declarations and changes. */
#define TOOLS                                               \
    "copies() { yes \"$2\" | head -n $1 | tr -d '\\n'; }\n" \
    "vcd() { echo \"\\$timescale 1s \\$end $1 \\$enddefinitions \\$end\n#0 $2 #1\" >x.vcd; }\n"

static const char *accepted(const char *line)
{
    return shell_run(0, TOOLS "%s", line).out;
}

static const char *refused(const char *line)
{
    return shell_run(2, TOOLS "%s", line).err;
}

TEST(a_sample_has_65536_probes_and_the_panel_takes_4096)
{
    accepted("copies 16384 1 >x.bin");
    assert_string_equal(accepted("pdu activity x.bin --raw 65536 --format csv | grep -c ^activity"),
                        "65536\n");
    accepted("pdu state x.bin --trigger D0 --raw 4096");
    assert_contains(refused("pdu state x.bin --trigger D0 --raw 4097"), "limit of 4,096 signals");
    assert_contains(accepted("pdu activity x.bin D65528 --raw 65536 --format csv"),
                    ",2,2,2,1,0,0\n");
    assert_contains(refused("pdu activity x.bin D0 --raw 65537"), "from 1 to 65536");
}

TEST(a_dump_may_hold_more_signals_than_are_measured)
{
    accepted("vcd \"$(seq 50000 | sed 's/.*/$var wire 1 c& s& $end/')\" 1c49999");
    assert_contains(accepted("pdu activity x.vcd s49999 --format csv"), "s49999,s,0,1,1,1,1,0,0\n");
    assert_contains(refused("pdu capture x.vcd y.vcd"), "pick them with a pattern");
    accepted("vcd \"$(seq 5 | sed 's/.*/$var wire 1048576 c& s& $end/')\" 'b0 c1'");
    assert_contains(refused("pdu toggles x.vcd"), "limit of 4,194,304 bits");
}

TEST(a_word_has_64_bits)
{
    accepted("vcd '$var wire 65 ! w $end' \"b$(copies 65 1) !\"");
    assert_contains(accepted("pdu wordmap x.vcd 'w[63:0]' --format csv"),
                    "0xffffffffffffffff,1,1\n");
    assert_contains(accepted("pdu activity x.vcd 'w[64:1] > 0xfffffffffffffffe' --format csv"),
                    ",s,0,1,1,1,1,0,0\n");
    assert_contains(refused("pdu wordmap x.vcd w"), "more than the 64 bits");
}

TEST(a_name_has_4096_bytes)
{
    assert_contains(accepted("vcd \"\\$var wire 1 ! $(copies 4096 n) \\$end\" 1!; "
                             "pdu activity x.vcd $(copies 4096 n) --format csv"),
                    "nnn,s,0,1,1,1,1,0,0\n");
    assert_contains(refused("vcd \"\\$var wire 1 ! $(copies 4097 n) \\$end\"; pdu probes x.vcd"),
                    "x.vcd:1: this name is over the limit of 4096 bytes");
    assert_contains(refused("vcd \"$(copies 9999 '$scope module m $end ')\"; pdu probes x.vcd"),
                    "scopes are over the limit of 4096 bytes");
    assert_contains(refused("pdu probes $(copies 4097 n)"), "over the limit of 4096 bytes");
}

TEST(a_token_has_a_mebibyte_and_so_has_a_vector_as_many_bits)
{
    assert_contains(accepted("vcd '$var wire 1048576 ! w $end' \"b$(copies 1048576 1) !\"; "
                             "pdu activity x.vcd 'w[1048575]' --format csv"),
                    ",s,0,1,1,1,1,0,0\n");
    assert_contains(refused("vcd '$var wire 1048577 ! w $end'; pdu probes x.vcd"), "to 1048576");
    assert_contains(refused("{ echo '$comment'; yes | tr -d '\\n'; } | pdu probes -"),
                    "standard input:2: a word is over the limit of 1 MiB");
    assert_contains(refused("vcd \"$(seq 513 | sed 's/.*/$var wire 1048576 c& s& $end/')\"; "
                            "pdu probes x.vcd"),
                    "x.vcd:513: over the limit of 8 million variables");
}

TEST(an_expression_nests_200_deep_timed_modules_too)
{
    assert_contains(accepted("pdu state test: high --for 1ms --format csv --trigger "
                             "\"$(copies 200 'filter(')pulse$(copies 200 ',1us)')\""),
                    "state,1,s,0.000201,1\n");
    assert_contains(refused("pdu activity test: \"$(copies 201 !)pulse\""),
                    "nested more than 200 deep");
}

TEST(a_history_has_16_signals)
{
    assert_contains(accepted("pdu history test: '*' --for 1ms --format csv"), ",high,");
    assert_contains(refused("pdu history test: '*' ack --for 1ms"), "up to 16 signals");
}

TEST(a_million_requests_may_wait_for_their_answers)
{
    assert_contains(accepted("pdu spectrum test: 'count[0]' --to '!high' --pair fifo "
                             "--for 2097152us --format json"),
                    "\"count\":0,");
    assert_contains(refused("pdu spectrum test: 'count[0]' --to '!high' --pair fifo --for 3s"),
                    "at 2.097153 s, over the limit of 1,048,576 rises");
}

TEST(a_program_has_a_mebibyte_and_4096_labels)
{
    assert_contains(accepted("{ yes 'set r0, 1' | head -n 104856; echo mark 5; } >x.s; "
                             "pdu asm x.s test:"),
                    "mark 5");
    assert_contains(refused("echo mark 6 >>x.s; pdu asm x.s test:"), "up to 1048576 bytes");
    assert_contains(refused("seq 4097 | sed 's/.*/l&: halt/' >x.s; pdu asm x.s test:"),
                    "x.s:4097: more than the limit of 4096 labels");
}

TEST(time_has_64_bits)
{
    assert_contains(refused("pdu activity test: --for 1e14s"), "cannot be counted in 64 bits");
    assert_contains(
        refused("echo '$timescale 1s $end $var wire 1 ! a $end #0 #99999999999' >x.vcd; "
                "pdu activity x.vcd --resample 1GHz"),
        "more samples than 64 bits can count");
}

TEST(a_word_map_has_16_million_values)
{
    static const char map[] =
        "pdu wordmap - 'D[24:0]' --raw 32 --interval 20000000 --top 1 --format csv";
    static const char count[] =
        "perl -e 'print pack \"V*\", $_ << 16 .. ($_ << 16) + 65535 for 0 .. ";

    assert_contains(shell_run(0, "%s255' | %s", count, map).out, ",0x0,1,1\n");
    assert_contains(shell_run(2, "%s256' | %s", count, map).err, "16 million values");
}

TEST(a_table_has_65536_columns_and_numbers_of_19_digits)
{
    assert_contains(accepted("row() { copies $1 0,; echo 1; }; { row 65535; row 65535; } >x.csv; "
                             "pdu probes x.csv"),
                    "65,536 probes");
    assert_contains(refused("sed -i 's/^/0,/' x.csv; pdu probes x.csv"), "65536 columns");
    assert_contains(refused("{ seq 257 | sed 's/.*/Time [s],c&/' | paste -sd,; copies 256 0,0,; "
                            "echo 0,0; seq -f %g,1 257 | paste -sd,; } >x.csv; pdu activity x.csv"),
                    "256 time columns");
    assert_contains(refused("printf 'Time [s],a\\n0,0\\n1,1\\n12345678901234567891,0\\n' >x.csv; "
                            "pdu activity x.csv"),
                    "x.csv:4: ");
}

TEST(gpiomon_has_1024_lines)
{
    accepted("seq 1025 | sed 's/.*/&.000000000\\trising\\tgpiochip0 &/' >x.txt");
    assert_contains(accepted("head -n 1024 x.txt >y.txt; pdu probes y.txt"), "1,024 probes");
    assert_contains(refused("pdu probes x.txt"), "1024 lines");
}

TEST(picoseconds_last_213_days)
{
    assert_contains(accepted("{ echo 'Time [s],a'; seq -f %ge-3,0 0 99999; echo 18403200,1; } "
                             ">x.csv; pdu activity x.csv --format csv"),
                    "a,s,0,18403200,18403200,0,0,1,0\n");
    assert_contains(refused("echo 18489600,0 >>x.csv; pdu activity x.csv"),
                    "x.csv:100003: 18489600 is too long after the start");
}

TEST(a_saleae_export_has_64_channels)
{
    assert_contains(accepted("mkdir export; for i in $(seq 64); do perl -e 'print pack "
                             "\"a8 V3 d2 Q d\", \"<SALEAE>\", 0, 0, 0, 0, 4, 1, 1' "
                             ">export/digital_$i.bin; done; pdu probes export"),
                    "64 probes");
    assert_contains(refused("cp export/digital_1.bin export/digital_0.bin; pdu probes export"),
                    "limit of 64 channels");
}

#define MEASURE_S1 " >x.sig; pdu activity test: s1 --for 1ms --library x.sig"
#define CHAIN(links) \
    "{ seq " #links " | awk '{ print \"signal s\" $1 \" = s\" $1 + 1 }' | sed '$s/= .*/= ack/'; }"

TEST(a_library_has_10000_definitions_and_chains_of_200)
{
    accepted("seq -f 'signal s%g = ack' 10000" MEASURE_S1);
    assert_contains(refused("seq -f 'signal s%g = ack' 10001" MEASURE_S1), "10000 definitions");
    accepted(CHAIN(200) MEASURE_S1);
    assert_contains(refused(CHAIN(201) MEASURE_S1), "x.sig:201: definitions are nested");
}

/* Each uses one whose name comes before its own, and which has been checked by then. */
#define CHAIN_BACKWARDS(links)                                                                     \
    "{ echo signal s1 = ack; seq 2 " #links " | awk '{ print \"signal s\" $1 \" = s\" $1 - 1 }'; " \
    "}"

TEST(a_chain_is_as_long_in_any_order)
{
    accepted(CHAIN_BACKWARDS(200) MEASURE_S1);
    assert_contains(refused(CHAIN_BACKWARDS(201) MEASURE_S1), "nested more than 200 deep");
}

TEST(a_library_has_4096_displays)
{
    static const char *const recorders[] = { "record test: x.dsk",
                                             "run x.mp test: --record x.dsk" };

    accepted("seq -f 'activity high --interval %gus' 1001 5096 >x.sig; echo 'sleep 1ms' >x.mp");
    assert_contains(accepted("pdu signals check test: --library x.sig"), "4096 displays");
    for (size_t i = 0; i < COUNT_OF(recorders); i++)
        assert_string_equal(
            shell_run(
                0,
                "pdu %s --library x.sig --for 1ms --force && pdu play x.dsk --format csv | "
                "grep ',high,s,0,0.001,0.001,0.001,1,0' | cut -d, -f2 | sort -un | sed -n '$=;$p'",
                recorders[i])
                .out,
            "4096\n4096\n");
    assert_contains(refused("echo activity ack >>x.sig; pdu signals check test: --library x.sig"),
                    "x.sig:4097: that is more than the limit of 4096 displays");
    for (size_t i = 0; i < COUNT_OF(recorders); i++)
        assert_contains(shell_run(2, "pdu %s --library x.sig --for 1ms --force", recorders[i]).err,
                        "limit of 4096 displays");
}

TEST(check_tries_the_displays_together)
{
    assert_contains(
        refused("copies 16384 1 >x.bin; seq 0 2047 | "
                "awk '{ print \"activity D[\" 8 * $1 + 7 \":\" 8 * $1 \"]==0\" }' >x.sig; "
                "pdu signals check x.bin --raw 16384 --library x.sig"),
        "x.sig:2048: ");
}

#define REPEATS(last, signal)                                               \
    "perl -e 'print pack \"V2\", 2 * $_, 2 * $_ + 1 for 0 .. " #last "' | " \
    "pdu activity - '" signal "' --raw 32"
#define MODULO(last) REPEATS(last, "modulo(D[24:1], D0, 2)")

TEST(modulo_counts_262144_values)
{
    accepted(MODULO(262143));
    assert_contains(refused(MODULO(262144)), "up to 262144 values");
    accepted(REPEATS(600000, "surge(D[24:1], D0, 2, 524286)"));
    assert_contains(refused(REPEATS(262144, "surge(D[24:1], D0, 2, 524290)")), "262144 values");
}

TEST(a_sensor_has_64_comparisons)
{
    accepted("pdu activity host: $(seq -f 'memory.used>%g' 64) --for 50ms");
    assert_contains(refused("pdu activity host: $(seq -f 'memory.used>%g' 65) --for 50ms"),
                    "up to 64 comparisons");
}

static const char *program_refused(const char *writer)
{
    return shell_run(2, TOOLS "{ %s; } >x.mp; pdu run x.mp test: --for 1ms", writer).err;
}

TEST(a_measurement_program_has_limits)
{
    assert_contains(program_refused("copies 1048577 ' '"), "1048576 bytes");
    assert_contains(program_refused("seq 1001 | sed 's/.*/let v& = 0/'"), "x.mp:1001:");
    assert_contains(program_refused("seq 1001 | sed 's/.*/func f&() end/'"), "x.mp:1001:");
    assert_contains(program_refused("seq 145 | sed 's/.*/on count == & do print 1 end/'"), "144");
    assert_contains(program_refused("echo \"spectrum([$(copies 32 pulse,)ack], 9us)\""), "32");
    accepted("echo 'let a = 1; for i in 1..100 do a = [a] end; print a == a' >x.mp; "
             "pdu run x.mp test: --for 1ms");
    assert_contains(
        program_refused("echo 'let a = 1; for i in 1..101 do a = [a] end; print a == a'"),
        "nested more than 100 deep");
    accepted("echo 'let a = 1; for i in 1..100 do let b = [0]; b[0] = a; a = b end' >x.mp; "
             "pdu run x.mp test: --for 1ms");
    assert_contains(refused("sed -i s/100/101/ x.mp; pdu run x.mp test: --for 1ms"),
                    "nested more than 100 deep");
    assert_contains(accepted("seq 33 | sed 's/.*/snapshot \"&.vcd\" of [ack] before 0s after 9us/' "
                             ">x.mp; pdu run x.mp test: --for 1ms 2>&1 && test ! -e 33.vcd"),
                    "32 other snapshots");
}

static const char *model_refused(const char *writer)
{
    return shell_run(2, TOOLS "{ %s; } >x.sim; pdu activity sim:x.sim --for 1s", writer).err;
}

TEST(a_model_has_limits)
{
    assert_contains(model_refused("seq 4097 | sed 's/.*/wire w&/'"), "x.sim:4097: ");
    assert_contains(model_refused("echo word w bits 33"), "32");
    assert_contains(model_refused("echo wire $(copies 65 w)"), "64");
    assert_contains(model_refused("seq 1001 | sed 's/.*/parameter p& = 1/'"), "x.sim:1001: ");
    assert_contains(model_refused("seq 1001 | sed 's/.*/routine r&\\nend/'"), "x.sim:2001: ");
    assert_contains(model_refused("echo wire w; echo job j every 1s; yes during w | head -n 65"),
                    "64");
    assert_contains(
        model_refused("printf 'event e\\njob j every 1us\\nrepeat 9999\\npulse e\\nend\\nend'"),
        "faster than a wire can show");
    assert_contains(model_refused("echo wire w; yes activity w | head -n 1455"),
                    "x.sim:1456: the displays are over the limit of 16000 bytes");
    assert_contains(accepted("printf 'wire w\\njob j count 1\\ndelay 1h\\nend' >x.sim; "
                             "pdu activity sim:x.sim w --for 900000h --format csv"),
                    "w,s,0,3155760000,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_has_65536_probes_and_the_panel_takes_4096),
        cmocka_unit_test(a_dump_may_hold_more_signals_than_are_measured),
        cmocka_unit_test(a_word_has_64_bits),
        cmocka_unit_test(a_name_has_4096_bytes),
        cmocka_unit_test(a_token_has_a_mebibyte_and_so_has_a_vector_as_many_bits),
        cmocka_unit_test(an_expression_nests_200_deep_timed_modules_too),
        cmocka_unit_test(a_history_has_16_signals),
        cmocka_unit_test(a_million_requests_may_wait_for_their_answers),
        cmocka_unit_test(a_program_has_a_mebibyte_and_4096_labels),
        cmocka_unit_test(time_has_64_bits),
        cmocka_unit_test(a_word_map_has_16_million_values),
        cmocka_unit_test(a_table_has_65536_columns_and_numbers_of_19_digits),
        cmocka_unit_test(gpiomon_has_1024_lines),
        cmocka_unit_test(picoseconds_last_213_days),
        cmocka_unit_test(a_saleae_export_has_64_channels),
        cmocka_unit_test(a_library_has_10000_definitions_and_chains_of_200),
        cmocka_unit_test(a_chain_is_as_long_in_any_order),
        cmocka_unit_test(a_library_has_4096_displays),
        cmocka_unit_test(check_tries_the_displays_together),
        cmocka_unit_test(modulo_counts_262144_values),
        cmocka_unit_test(a_sensor_has_64_comparisons),
        cmocka_unit_test(a_measurement_program_has_limits),
        cmocka_unit_test(a_model_has_limits),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
