/* Names for values and transitions, wherever they go. */
#include <elf.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define FIELDS " --format csv | tail -n +2 | cut -d, -f8- | paste -s -d ' '"
#define SQUEEZED " | tr -s ' '"
#define NAMES " --names '0:idle 1:ask 2:wait'"

static const char texts[] =
    "$timescale 1 s $end $var string 0 a vhdl $end $var string 0 b next $end\n"
    "$var string 1 c fsm $end $var wire 1 d done $end $enddefinitions $end\n"
    "#0 sidle a srun b sIDLE/0 c 0d #2 srun a sWAIT\\x20ACK/2 c #5 sdone b s7 c #6 sdone a #10\n";

/* Two functions of 16 bytes, marked as Thumb is, with an alias, a label inside and one after. */
static const char thumb[] = ".text\nbase: .skip 48\n"
                            ".globl one, two\n.weak alias\n"
                            ".type one, %function\n.set one, base + 1\n.size one, 16\n"
                            ".type alias, %function\n.set alias, base + 1\n.size alias, 16\n"
                            ".type two, %function\n.set two, base + 17\n.size two, 16\n"
                            ".set inside, base + 20\n.set label, base + 32\n";

/* The machine idles in 0 for 70 s, and goes to 1 three times and to 2 twice. */
static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("m.vcd", "$timescale 1 s $end $var wire 2 s state [1:0] $end\n"
                              "$var wire 1 g on $end $enddefinitions $end\n"
                              "#0 b0 s 0g #60 1g #70 b1 s #72 b10 s #80 0g #82 b1 s #84 b10 s\n"
                              "#94 b1 s #99 b11 s #100\n");
    shell_write_text("texts.vcd", texts);
    shell_write_text("pc.vcd", "$timescale 1 s $end $var wire 32 ! pc $end $enddefinitions $end\n"
                               "#0 b1000000000000 ! #1 b1000000001110 ! #3 b1000000010000 !\n"
                               "#7 b1000000010110 ! #15 b1000000100010 ! #31 b1 ! #63\n");
    shell_write_text("thumb.s", thumb);
    shell_write_text("lib.sig", "word task = state names 0:idle, 1:ask 2:\"long wait\" # why\n"
                                "signal ask = task == ask\n");
    shell_run(0,
              "mkdir fw && cc -c thumb.s && ld -e 0 -Ttext=0x1000 thumb.o -o fw/a.elf && "
              "printf '\\%o' | dd of=fw/a.elf bs=1 seek=%zu conv=notrunc && "
              "echo 'word at = pc symbols a.elf' >fw/lib.sig",
              EM_ARM, offsetof(Elf64_Ehdr, e_machine));
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "pdu %s", arguments).out;
}

TEST(records_and_pictures_have_names)
{
    assert_string_equal(pdu("wordmap m.vcd state" NAMES FIELDS),
                        "0x0,1,70,idle 0x1,3,9,ask 0x2,2,20,wait 0x3,1,1,\n");
    assert_contains(pdu("wordmap m.vcd task --library lib.sig" SQUEEZED),
                    " long wait 2 20 s 20.0%");
    assert_contains(pdu("state m.vcd task on --trigger ask --library lib.sig --format json"),
                    "\"values\":{\"task\":\"0x1\",\"on\":1},\"names\":{\"task\":\"ask\"}}");
    assert_contains(pdu("state m.vcd state --trigger on" NAMES SQUEEZED), " state idle 00");
    assert_contains(pdu("spectrum m.vcd on --worst 1 --show task --library lib.sig --format json"),
                    "\"names\":{\"task\":\"idle\"}");
    assert_contains(pdu("spectrum m.vcd state --format json" NAMES),
                    "\"by\":\"0x2\",\"name\":\"wait\"");
    assert_string_equal(pdu("wordmap m.vcd 'signed(state)' --names=-1:last --start 99s" FIELDS),
                        "0x3,1,1,last\n");
}

TEST(words_are_compared_by_name)
{
    assert_string_equal(pdu("activity m.vcd 'task == \"long wait\"' 'prev(task) != idle' "
                            "'task >= ask' 'idle == task' --library lib.sig --format csv "
                            "| cut -d, -f8 | paste -s -d ' '"),
                        "active 20 28 30 70\n");
    /* The names are those of the word that is compared, and not of the one that is counted. */
    assert_string_equal(pdu("wordmap m.vcd 'ones(on)' --gate 'state == wait'" NAMES FIELDS),
                        "0x0,1,12 0x1,0,8\n");
}

TEST(what_is_wrong_with_names_is_refused_with_a_remedy)
{
    static const char *const cases[][2] = {
        { "activity m.vcd 'state == asl'" NAMES, "named \"asl\"; did you mean \"ask\"?" },
        { "activity m.vcd 'task == zzzz' --library lib.sig", "its names are idle, ask, long wait" },
        { "activity m.vcd 'task == on' --library lib.sig", "is named \"on\"" },
        { "wordmap m.vcd state --names 4:big", "4:big" },
        { "wordmap m.vcd state --names '1:a 0x1:b'", "is named both \"a\" and \"b\"" },
        { "wordmap m.vcd state --names '0: 1:b'", "0 has no name" },
        { "wordmap m.vcd state --names 'idle busy'", "as in 0:idle" },
        { "activity m.vcd on" NAMES, "--names is for one word" },
        { "wordmap m.vcd state --expect 'name != asl'" NAMES, "did you mean \"ask\"?" },
        { "wordmap m.vcd state --by line", "add --elf FILE" },
        { "activity texts.vcd 'max(vhdl)'", "are texts" },
        { "activity texts.vcd 'vhdl == 1'", "are texts" },
        { "activity texts.vcd 'vhdl == fault'", "no value of \"vhdl\" is named \"fault\"" },
        { "wordmap pc.vcd pc --elf pc.vcd", "is not an ELF file" },
        { "wordmap pc.vcd pc --elf thumb.o", "give the linked program" },
        { "wordmap pc.vcd pc --elf stripped.elf", "has no symbols" },
        { "wordmap pc.vcd pc --elf fw/a.elf --by line", "compile it with -g" },
        { "wordmap pc.vcd 'pc[7:0]' --elf fw/a.elf", "beyond a word of 8 bits" },
        { "run elf.mp pc.vcd --restricted", "under --restricted" },
    };

    shell_run(0, "ld -s -e 0 thumb.o -o stripped.elf");
    shell_write_text("elf.mp", "print wordmap(pc, 1s, elf: \"fw/a.elf\")\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, "pdu %s", cases[i][0]).err, cases[i][1]);
}

TEST(a_dumps_texts_name_themselves)
{
    assert_string_equal(pdu("wordmap texts.vcd fsm" FIELDS),
                        "0x0,1,2,IDLE 0x2,1,3,WAIT ACK 0x7,1,5,\n");
    assert_string_equal(
        pdu("wordmap - vhdl --top 3 --format csv <texts.vcd | cut -d, -f10- | sort"),
        "2,idle\n4,done\n4,run\ntime,name\n");
    assert_string_equal(pdu("activity texts.vcd 'vhdl == done' 'vhdl == next' 'fsm == 2' --format "
                            "csv | cut -d, -f8 | paste -s -d ' '"),
                        "active 4 7 3\n");
}

TEST(a_text_that_comes_late_in_a_file_is_found)
{
    shell_run(0, "awk 'BEGIN { print \"$timescale 1 s $end $var string 0 a s $end\"; for (t = 0; "
                 "t < 400000; t++) print \"#\" t \" s\" (t == 399990 ? \"rare\" : \"usual\") "
                 "\" a\" }' >late.vcd");
    assert_string_equal(pdu("activity late.vcd 's == rare' --format csv | cut -d, -f8"),
                        "active\n1\n");
    assert_contains(pdu("wordmap late.vcd s --interval 399991s --for 399991s" FIELDS), ",1,1,rare");
}

TEST(symbols_sum_addresses_by_function)
{
    assert_string_equal(pdu("wordmap pc.vcd at --library fw/lib.sig" FIELDS),
                        "0x1,1,32, 0x1000,2,3,one 0x1010,2,12,two 0x1020,1,16,label\n");
    assert_contains(pdu("wordmap pc.vcd pc --elf fw/a.elf --by address" FIELDS),
                    " 0x1016,1,8,two ");
    assert_contains(pdu("wordmap pc.vcd pc --elf fw/a.elf" SQUEEZED),
                    " 19.0% 12 s 2 0x00001010 two");
    assert_string_equal(pdu("wordmap pc.vcd pc --elf fw/a.elf --transitions --for 20s" FIELDS),
                        "0x1010,1,0x1000,two,one 0x1020,1,0x1010,label,two\n");
    assert_string_equal(
        pdu("activity pc.vcd 'pc == two' --elf fw/a.elf --format csv | cut -d, -f8"),
        "active\n12\n");
}

/* The function that the linker drops leaves lines at address 0, where the other one lies. */
TEST(lines_are_those_of_addr2line)
{
    shell_write_text("a.c", "volatile int n;\nvoid f(void)\n{\n    for (int i = 0; i < 9; i++)\n"
                            "        n += i;\n}\n");
    shell_write_text("b.c", "void dropped(volatile int *p)\n{\n *p = 1;\n *p = 2;\n *p = 3;\n}\n"
                            "int kept;\n");
    shell_run(0,
              "cc -g -fno-pie -ffunction-sections -c b.c a.c && "
              "ld -e f -Ttext=0 a.o -o alone.elf && "
              "ld -e f -u kept --gc-sections -Ttext=0 b.o a.o -o both.elf && "
              "(echo 'Time [s],pc[Hex]'; for a in $(seq 0 32); do printf '%%d,0x%%04x\\n' $a $a; "
              "done) >walk.csv && printf '%%x\\n' $(seq 0 31) | addr2line -s -e alone.elf | "
              "cut -d ' ' -f1 | sort | uniq -c | awk '{ print $1 \",\" $2 }' | sort >expected && "
              "test $(wc -l <expected) -ge 3 && "
              "pdu wordmap walk.csv pc --elf both.elf --by line --format csv | tail -n +2 | "
              "cut -d, -f10- | grep -v ^0, | sort | diff expected -");
}

TEST(transitions_make_a_table)
{
    assert_string_equal(pdu("wordmap m.vcd state --transitions" FIELDS),
                        "0x1,1,0x0 0x2,2,0x1 0x3,1,0x1 0x1,2,0x2\n");
    assert_contains(pdu("wordmap m.vcd state --transitions" NAMES " | tr -c -s 'a-z0-9\\n' ' '"),
                    " from to idle ask wait 0x3\n idle 1 \n ask 2 1\n wait 2 \n");
    assert_contains(pdu("wordmap m.vcd state --transitions --top 1" NAMES SQUEEZED),
                    " wait 2 33.3%");
}

TEST(a_diskette_keeps_names_and_needs_no_other_file)
{
    shell_write_text("all.sig", "word task = state names 0:idle 1:=ask\n"
                                "wordmap task --interval 10s\n"
                                "wordmap task --transitions --interval 10s\n"
                                "state task --trigger on\nspectrum task\n");
    shell_run(0, "pdu record m.vcd m.dsk --library all.sig");
    assert_string_equal(pdu("wordmap m.dsk task" FIELDS),
                        "0x0,1,70,idle 0x1,3,9,'=ask 0x2,2,20, 0x3,1,1,\n");
    assert_string_equal(
        shell_run(0, "sqlite3 m.dsk 'SELECT from_name, name, count, time FROM wordmap WHERE "
                     "\"from\" = \"0x0\"; SELECT name FROM state; SELECT DISTINCT name FROM "
                     "spectrum WHERE \"by\" = \"0x1\"'")
            .out,
        "idle|=ask|1|\nidle\n=ask\n");
    assert_contains(pdu("wordmap m.dsk task --transitions" FIELDS), " 0x1,2,0x2,'=ask,\n");
    assert_contains(pdu("report m.dsk"), "idle 70.0%");
    shell_run(0, "cp fw/a.elf gone.elf && pdu wordmap pc.vcd pc --elf gone.elf --interval 10s "
                 "--record p.dsk --format json | grep wordmap >live && rm gone.elf && "
                 "pdu play p.dsk --format json | grep wordmap | diff live -");
    assert_contains(pdu("wordmap p.dsk pc" SQUEEZED), " 19.0% 12 s 2 0x00001010 two");
}

TEST(a_diskette_can_be_given_names_afterwards)
{
    shell_run(0, "pdu wordmap pc.vcd pc --interval 10s --record raw.dsk");
    assert_string_equal(pdu("wordmap raw.dsk pc --elf fw/a.elf" FIELDS),
                        "0x1,1,32, 0x1000,2,3,one 0x1010,2,12,two 0x1020,1,16,label\n");
    assert_contains(pdu("wordmap raw.dsk pc --names 1:reset" FIELDS), "0x1,1,32,reset 0x1000,");
}

TEST(expectations_and_programs_go_by_name)
{
    shell_run(0, "pdu state m.vcd state --trigger on --expect 'state == idle'" NAMES);
    assert_contains(shell_run(1, "pdu wordmap m.vcd state --expect 'value != wait'" NAMES).err,
                    "failed in 1 of 4 records; the worst is wait");
    assert_contains(shell_run(1, "pdu wordmap m.vcd state --expect 'name == idle'" NAMES).err,
                    "failed in 3 of 4 records");
    shell_write_text("p.mp", "word job = state names 0:idle 1:ask 2:wait\n"
                             "wait job == ask\nprint now\nwait job == \"wait\"\nprint now\n"
                             "for r in wordmap(job, 11s) do print r.name, r.time end\n");
    assert_string_equal(pdu("run p.mp m.vcd"), "70 s\n72 s\nask 1 s\nwait 10 s\n");
}

TEST(an_expectation_can_be_of_one_key)
{
    static const char dwells[] = "pdu spectrum m.vcd task --library lib.sig --expect";

    shell_run(0, "%s 'max < 6s where by == ask'", dwells);
    assert_contains(shell_run(1, "%s 'max < 6s where by == 2'", dwells).err, "1 of 1 record");
    assert_contains(shell_run(2, "%s 'max < 6s where count > 9'", dwells).err, "no record meets");
    assert_contains(shell_run(2, "%s 'max < 6s where by != asc'", dwells).err, "\"ask\"?");
    shell_run(0, "pdu wordmap m.vcd state --transitions --expect 'value == 1 where from == 2'");
    shell_run(1, "pdu wordmap m.vcd state --transitions --expect 'value == 2 where from == 1'");
    shell_run(0, "pdu state m.vcd state on --trigger 'changed(state)' --count 9 "
                 "--expect 'on == 0 where state == 3'");
    assert_contains(
        shell_run(2, "pdu state m.vcd on --trigger on --expect 'on == 0 where of == 3'").err,
        "\"of\" is not a line");
}

TEST(a_program_reads_names_and_texts)
{
    shell_write_text("n.mp", "sleep 71s\nlet name = name(task)\nprint name, read(task)\n");
    assert_string_equal(shell_run(0, "pdu run n.mp m.vcd --library lib.sig").out, "ask 1\n");
    shell_write_text("t.mp", "sleep 3s\nprint read(vhdl) == \"run\", name(done)\n");
    assert_string_equal(shell_run(0, "pdu run t.mp texts.vcd").out, "true none\n");
}

TEST(texts_have_no_history)
{
    assert_contains(shell_run(2, "pdu history texts.vcd vhdl").err, "have no mean");
}

TEST(the_keys_within_a_function_are_told_apart)
{
    assert_contains(shell_run(0, "pdu spectrum pc.vcd pc --elf fw/a.elf").out, " two+0x6 ");
}

TEST(reals_and_texts_are_in_states_and_captures)
{
    static const char states[] = "v step --trigger go --count 9 --format csv | cut -d, -f5,7";
    static const char wanted[] = "v,step name\n0.1,a b\\\n-2.5e-07,done\nx,done\n";

    shell_write_text("v.vcd", "$timescale 1 s $end $var real 64 ! v $end $var wire 1 g go $end\n"
                              "$var string 1 s step $end $enddefinitions $end\n"
                              "#0 r0.1 ! sa\\040b\\\\ s 0g #1 1g #2 0g r-2.5e-7 ! sdone s #3 1g\n"
                              "#4 0g rNaN ! #5 1g #6\n");
    shell_run(0, "pdu capture v.vcd w.vcd && pdu capture v.vcd w.fst --trigger go");
    assert_string_equal(shell_run(0, "pdu state v.vcd --record v.dsk %s", states).out, wanted);
    assert_string_equal(shell_run(0, "pdu state v.dsk %s", states).out, wanted);
    assert_string_equal(shell_run(0, "pdu state w.vcd %s", states).out, wanted);
    assert_string_equal(shell_run(0, "pdu state w.fst %s", states).out, wanted);
    assert_contains(shell_run(2, "pdu capture v.vcd w.sr step").err, "is a text");
    shell_run(0, "pdu state v.vcd v --trigger go --count 2 --expect 'v <= 0.1' --expect 'v > -1'");
    assert_contains(shell_run(1, "pdu state v.dsk v --trigger go --count 2 --expect 'v > 0'").err,
                    "the worst is -2.5e-07");
    assert_contains(shell_run(1, "pdu state v.vcd v --trigger go --count 3 --expect 'v < 1'").err,
                    "the worst is x");
    assert_contains(shell_run(2, "pdu state v.vcd v --trigger go --expect 'v == on'").err,
                    "is a real");
    assert_contains(shell_run(2, "pdu state v.vcd go --trigger go --expect 'go < 5%%'").err,
                    "is a word");

    static const char listed[] = "go --worst 3 --show step,v --format json | grep -ow 'v\":[^,}]*'";
    static const char shown[] = "v\":0.1\nv\":-2.5e-07\nv\":\"x\"\n";

    assert_string_equal(shell_run(0, "pdu spectrum v.vcd --record l.dsk %s", listed).out, shown);
    assert_string_equal(shell_run(0, "pdu spectrum l.dsk %s", listed).out, shown);
    assert_string_equal(
        shell_run(0, "sqlite3 l.dsk 'SELECT names, \"values\" ->> 1 FROM duration WHERE start = 3'")
            .out,
        "[\"done\",null]|-2.5e-07\n");
    shell_write_text("p.mp", "print spectrum(go, 2s, worst: 1, show: v).durations[0].values\n"
                             "sleep 1s\nprint read(v)\nsleep 2s\nprint read(v)\n"
                             "snapshot \"s.vcd\" before 3s after 0s\n");
    assert_string_equal(shell_run(0, "pdu run p.mp v.vcd").out, "[0.1]\n-2.5e-07\nnone\n");
    shell_run(0, "grep ^r-2.5e-07 s.vcd");
}

TEST(the_capture_of_a_number_holds_what_it_reads)
{
    shell_write_text("peak.sig", "sensor peak = max(state[1:0] + 1, on: !on) * 2\n");
    shell_run(0, "pdu activity m.vcd peak --library peak.sig --expect 'value < 1' 2>&1 | "
                 "sed -n 's/.*to see it: //p' | sh");
    assert_string_equal(shell_run(0, "grep var failure-1.vcd | head -2 | cut -d' ' -f5").out,
                        "state\non\n");
}

TEST(a_library_tells_words_and_comments_apart)
{
    shell_write_text("sum.sig", "word s = state\nsignal top = s == 'h3 # that's all\n");
    shell_run(0,
              "pdu signals define less 's - 1' --library sum.sig && "
              "grep -x 'word less = s - 1' sum.sig && pdu signals check m.vcd --library sum.sig");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_and_pictures_have_names),
        cmocka_unit_test(words_are_compared_by_name),
        cmocka_unit_test(what_is_wrong_with_names_is_refused_with_a_remedy),
        cmocka_unit_test(a_dumps_texts_name_themselves),
        cmocka_unit_test(a_text_that_comes_late_in_a_file_is_found),
        cmocka_unit_test(symbols_sum_addresses_by_function),
        cmocka_unit_test(lines_are_those_of_addr2line),
        cmocka_unit_test(transitions_make_a_table),
        cmocka_unit_test(a_diskette_keeps_names_and_needs_no_other_file),
        cmocka_unit_test(a_diskette_can_be_given_names_afterwards),
        cmocka_unit_test(expectations_and_programs_go_by_name),
        cmocka_unit_test(an_expectation_can_be_of_one_key),
        cmocka_unit_test(a_program_reads_names_and_texts),
        cmocka_unit_test(texts_have_no_history),
        cmocka_unit_test(the_keys_within_a_function_are_told_apart),
        cmocka_unit_test(reals_and_texts_are_in_states_and_captures),
        cmocka_unit_test(the_capture_of_a_number_holds_what_it_reads),
        cmocka_unit_test(a_library_tells_words_and_comments_apart),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
