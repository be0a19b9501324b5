/* --expect, a program's expect, pdu compare and --junit: statuses, messages and evidence. */
#include <signal.h>
#include <string.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define HEAD                                                                         \
    "$timescale 1us $end $var wire 1 ! irq $end $var wire 1 \" isr $end\n"           \
    "$var wire 1 # spare $end $var wire 1 $ floating $end $var wire 2 % mode $end\n" \
    "$enddefinitions $end\n"

/* Requests at 100, 400 and 700 us, which wait for 2, 9 and 3 us. */
#define REQUESTS                                                                  \
    HEAD "#0 0! 0\" 0# x$ b00 %\n#100 1!\n#102 1\"\n#110 0! 0\"\n#400 1! b10 %\n" \
         "#409 1\"\n#420 0! 0\"\n#700 1!\n"
#define GOOD REQUESTS "#703 1\"\n#710 0! 0\"\n"
#define LATENCY "irq --to isr"

static int set_up(void **state)
{
    int failed = shell_set_up(state);

    shell_write_text("good.vcd", GOOD "#1000\n");
    shell_write_text("slow.vcd", REQUESTS "#718 1\"\n#720 0! 0\"\n#1000\n");
    shell_write_text("hang.vcd", REQUESTS "#1000\n");
    shell_write_text("idle.vcd", HEAD "#0 0! 0\" 0# x$ b00 %\n#1000\n");
    shell_write_text("empty.vcd", HEAD "#0 0! 0\" 0#\n");
    shell_write_text("gap.vcd", HEAD "#0 $dumpoff x! x\" x# $end\n#1000\n");
    shell_write_text("cut.vcd", GOOD "#1000\nb1");
    shell_write_text("latency.sig", "spectrum " LATENCY "\n");
    return failed;
}

/* What "pdu ARGUMENTS" says on standard error. */
static const char *says(int status, const char *arguments)
{
    return shell_run(status, "LC_ALL=C pdu %s", arguments).err;
}

/* Runs the command that a failure suggests, and gives what it prints. */
static const char *follow(const char *arguments)
{
    return shell_run(0,
                     "rm -f failure-*; pdu %s 2>&1 >/dev/null | sed -n 's/^pdu: to see it: //p' "
                     ">show; test -s show && sh -e show",
                     arguments)
        .out;
}

/* xmllint refuses a file that is not well formed. */
static const char *xpath(const char *expression)
{
    return shell_run(0, "printf %%s \"$(xmllint --xpath '%s' out.xml)\"; xmllint --noout out.xml",
                     expression)
        .out;
}

#define COUNTS "concat(count(//testcase), count(//failure), count(//error))"

TEST(bounds_are_exact)
{
    static const struct {
        int status;
        const char *arguments;
    } cases[] = {
        { 0, "spectrum good.vcd " LATENCY " --expect 'max <= 9us' --expect 'min==2us'" },
        { 1, "spectrum good.vcd " LATENCY " --expect 'max < 9us'" },
        { 0, "spectrum good.vcd " LATENCY
             " --expect 'max < 9.000000001us' --expect 'max_at == 400us'" },
        { 0, "spectrum good.vcd " LATENCY " --expect 'mean > 4.666666666666us'" },
        { 1, "spectrum good.vcd " LATENCY " --expect 'mean >= 4.666666666667us'" },
        { 0, "activity good.vcd irq --expect 'duty < 0.040000000000000001'" },
        { 0, "activity good.vcd irq --expect 'duty == 4%' --expect 'duty >= 0.04'" },
        { 1, "activity good.vcd irq --expect 'duty != 4 %'" },
        { 1, "activity good.vcd irq --expect 'covered > 1ms'" },
        { 0, "activity good.vcd irq spare --expect 'sp* pulses == 0'" },
        { 0, "activity good.vcd 'mode == 2' --expect 'mode == 2 active == 600us'" },
        { 0, "spectrum good.vcd spare --to isr --expect 'count == 0'" },
        { 1, "spectrum good.vcd spare --to isr --expect 'strays == 0'" },
        { 1, "spectrum good.vcd spare --to isr --expect 'open > 0'" },
        { 0, "spectrum good.vcd " LATENCY " --interval 50us --expect 'overruns == 0'" },
        { 1, "wordmap good.vcd mode --top 1 --expect 'value == 2'" },
        { 0, "spectrum good.vcd spare --start 9us --for 90us --expect 'count == 0'" },
        { 0, "wordmap good.vcd mode --expect 'value != 0b11'" },
        { 1, "wordmap good.vcd mode --expect 'value < 0x2'" },
        { 0, "state good.vcd mode isr --trigger irq --count 3 --expect 'isr == 0'" },
        { 1, "state good.vcd isr mode --trigger irq --count 3 --expect 'mode == 2'" },
        { 0, "state good.vcd mode --trigger irq --expect 'time <= 100us'" },
        { 0, "spectrum test: 'count[3]' --clock 'count[0]' --for 99 --expect 'max == 4'" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        says(cases[i].status, cases[i].arguments);
}

TEST(a_bad_expectation_is_refused_before_measuring)
{
    static const char *const cases[][2] = {
        { "max", "compares nothing" },
        { "max = 5us", "compares nothing" },
        { "duty < 5%", "spectrum has no field \"duty\"; name one of" },
        { "max < 5", "needs a unit" },
        { "count < 5%", "not a count" },
        { "bins < 5", "is a list" },
        { "isr max < 5us", "no max of \"isr\" is measured" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_result result =
            shell_run(2, "pdu spectrum good.vcd irq --expect '%s'", cases[i][0]);

        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
    assert_contains(says(2, "activity good.vcd irq --expect 'duty < 40'"), "not a duty");
    assert_contains(says(2, "state good.vcd irq --trigger irq --expect 'isr == 1'"), "not a line");
}

TEST(a_failure_tells_how_many_and_the_worst)
{
    assert_contains(says(1, "spectrum good.vcd " LATENCY " --interval 250us --expect 'max < 3us'"),
                    "\"max < 3us\" failed in 2 of 3 records; the worst is 9 us, for irq to isr, at "
                    "400 us\n");
    assert_contains(says(1, "spectrum good.vcd " LATENCY " --expect 'mean > 8us'"),
                    "where the shortest began at 100 us\n");
    assert_contains(says(1, "activity good.vcd isr irq --interval 250us --expect 'duty < 4%'"),
                    "4 of 8 records; the worst is 8%, for irq, between 250 us and 500 us\n");
    assert_contains(says(1, "spectrum hang.vcd " LATENCY " --expect 'max < 50us'"),
                    "the worst is at least 300 us, for irq to isr, at 700 us\n");
    assert_contains(says(1, "spectrum hang.vcd " LATENCY " --expect 'open == 0'"),
                    "the oldest began at 700 us\n");
}

TEST(the_suggested_command_shows_the_worst_case)
{
    shell_run(0, "cp good.vcd \"it's \\$odd.vcd\"; echo 'signal req = irq' >'my lib.sig'");
    follow("spectrum \"it's \\$odd.vcd\" 'req & !spare' --to isr --library 'my lib.sig' "
           "--start 50us --expect 'max < 9us'");
    assert_contains(shell_run(0, "cat show").out, " --start 380us --for 40us ");
    says(0, "state failure-1.vcd isr --trigger isr --expect 'time == 409us'");
    follow("spectrum test: 'count[3]' --clock 'count[0]' --for 99 --expect 'max < 4'");
    assert_contains(shell_run(0, "cat show").out, " --clock 'count[0]' test: ");
    says(0, "spectrum good.vcd " LATENCY " --interval 100us --record at.dsk");
    follow("play at.dsk --expect 'max < 9us'");
    assert_contains(shell_run(0, "sh -c \"$(cat show) --format csv\" | sed -n 2p").out,
                    ",s,0.0004,");
    assert_null(strstr(says(1, "activity - irq --expect 'pulses == 0' <good.vcd"), "to see it"));
}

TEST(nothing_measured_is_no_pass)
{
    static const char *const cases[][2] = {
        { "spectrum good.vcd spare --expect 'max < 1s'", "for spare: the field is always null" },
        { "activity good.vcd irq floating --expect 'duty < 9%'", "for floating: none of its time" },
        { "activity gap.vcd irq --expect 'pulses == 0'", "for irq: none of its time" },
        { "activity empty.vcd irq --expect 'pulses == 0'", "not tested for irq" },
        { "wordmap good.vcd mode --on spare --expect 'value < 3'", "it gave no record" },
        { "spectrum good.vcd floating --to isr --expect 'open == 0'", "it was unknown" },
        { "spectrum good.vcd floating --expect 'count == 0'", "it was unknown" },
        { "spectrum good.vcd irq --to floating --start 9us --expect 'strays == 0'",
          "it was unknown" },
        { "spectrum good.vcd spare --to isr --expect 'overruns == 0'", "expect 'count == 0'" },
        { "spectrum good.vcd spare --expect 'over == 0'", "no request or pulse" },
        { "state good.vcd irq --trigger spare --expect 'irq == 0'", "spare" },
        { "activity cut.vcd irq --expect 'pulses == 3'", "cut.vcd" },
        { "activity cut.vcd irq --expect 'pulses == 0'", "failed in 1 of 1" },
        { "record good.vcd none.dsk --expect 'max < 1s'", "has a field \"max\"" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(says(2, cases[i][0]), cases[i][1]);
}

TEST(an_unknown_value_fails)
{
    shell_write_text("x.vcd", HEAD "#0 0! 0\" b00 %\n#100 x! bx0 %\n#150 1\"\n#200 0!\n#300\n");
    assert_contains(says(1, "activity x.vcd irq --interval 100us --expect 'unknown == 0'"),
                    "1 of 3 records; the worst is 100 us");
    assert_contains(says(1, "state x.vcd mode --trigger isr --expect 'mode != 3'"), "worst is x,");
    assert_contains(says(1, "wordmap x.vcd mode --expect 'value < 3'"), "worst is x,");
    assert_contains(says(1, "compare idle.vcd x.vcd --for 300us --limit 'irq unknown +0'"),
                    "from 0% to 33.33%");
}

TEST(what_an_old_diskette_lacks_is_not_taken_for_zero)
{
    shell_run(0, "cp \"$ROOT/tests/fixtures/version-2.dsk\" old.dsk");
    says(0, "play old.dsk --expect 'job max_finished < 1s'");
    assert_contains(says(2, "play old.dsk --expect 'open == 0'"), "not recorded");
    assert_contains(says(2, "compare old.dsk old.dsk --limit 'open +0'"), "too old");
    says(0, "compare old.dsk old.dsk --tolerance 0");
}

TEST(an_interrupted_run_is_no_pass)
{
    pid_t run = shell_start("exec pdu activity test: pulse --for 1000h --interval 1s --format csv "
                            "--expect 'pulses > 0' --junit out.xml >rows 2>log");

    shell_eventually("grep -q activity rows");
    assert_int_equal(shell_finish(run, SIGINT), 2);
    assert_contains(xpath("string(//error/@message)"), "interrupted");
}

TEST(a_short_last_interval_fails_only_by_too_much)
{
    says(0, "activity good.vcd irq --interval 300us --expect 'pulses == 1'");
    says(1, "activity good.vcd irq --interval 300us --expect 'duty > 0'");
    says(1, "activity good.vcd irq --interval 1s --expect 'pulses > 3'");
    assert_contains(says(1, "activity good.vcd irq --start 420us --for 290us --interval 250us "
                            "--expect 'pulses == 0'"),
                    "1 of 2 records");
}

TEST(a_library_line_gates_its_own_display)
{
    shell_write_text("gate.sig", "spectrum " LATENCY " --expect 'max < 10us'\nspectrum irq\n"
                                 "spectrum " LATENCY " --expect 'count == 3'\n");
    shell_run(0, "cp good.vcd run.vcd");
    says(0, "record run.vcd lib.dsk --library gate.sig --junit out.xml");
    assert_string_equal(xpath(COUNTS), "200");
    shell_run(0, "cp slow.vcd run.vcd");
    assert_contains(says(1, "record run.vcd lib.dsk --append --library gate.sig"), "18 us");
    assert_string_equal(shell_run(0, "sqlite3 lib.dsk 'select count(*) from displays'").out, "2\n");
    says(0, "play lib.dsk --format json");
    assert_contains(says(1, "play lib.dsk --expect 'max < 20us'"), "20 us, for irq, ");
    says(0, "play lib.dsk --display 1 --expect 'max < 20us'");
    says(1, "spectrum lib.dsk " LATENCY " --expect 'max < 18us'");
    says(1, "record good.vcd lib.dsk --force --library gate.sig --expect 'max < 20us'");
    shell_write_text("bad.sig", "\nactivity irq --expect 'max < 1us'\n");
    assert_contains(says(2, "record good.vcd bad.dsk --library bad.sig"), "bad.sig:2: --expect");
}

TEST(junit_is_well_formed_and_tells_each_outcome)
{
    shell_write_text("odd.vcd",
                     "$timescale 1us $end $var wire 1 ! a<&\"]]>\xff\xef\xbf\xbf\x01 $end "
                     "$enddefinitions $end\n#0 0!\n#5 1!\n#9\n");
    says(1, "activity odd.vcd --expect 'pulses < 1' --expect 'pulses > 0' --junit out.xml");
    assert_string_equal(xpath(COUNTS), "210");
    assert_contains(xpath("string(//failure/@message)"), "for a<&\"]]>");
    says(2, "spectrum good.vcd spare --expect 'max < 1s' --expect 'count == 0' --junit out.xml");
    assert_string_equal(xpath(COUNTS), "201");
    says(2, "activity cut.vcd irq --expect 'pulses < 1' --expect 'pulses > 0' --junit out.xml");
    assert_string_equal(xpath(COUNTS), "211");
    says(2, "activity missing.vcd --expect 'pulses < 1' --junit out.xml");
    assert_contains(xpath("string(//error/@message)"), "missing.vcd");
    assert_contains(says(2, "activity good.vcd --junit out.xml"), "nothing was tested");
}

TEST(junit_never_replaces_an_input)
{
    shell_run(0, "mkdir kept; echo 'expect true' >p.mp; pdu activity good.vcd --record kept.dsk; "
                 "cp good.vcd p.mp latency.sig kept.dsk kept; ln -s good.vcd link");
    assert_contains(says(2, "activity good.vcd --top 1 --junit link"), "source itself");
    says(2, "compare slow.vcd good.vcd --limit nonsense --junit good.vcd");
    says(2, "run p.mp good.vcd --junit p.mp");
    says(2, "activity good.vcd --library latency.sig --junit latency.sig");
    says(2, "play kept.dsk --expect 'pulses < 9' --junit kept.dsk");
    says(2, "run p.mp good.vcd --restricted --junit new.xml");
    says(2, "activity good.vcd irq --expect 'pulses < 9' --record new.dsk --junit new.dsk");
    shell_run(0, "for f in kept/*; do cmp $f ${f#kept/} || exit; done; test ! -e new.xml && "
                 "pdu play new.dsk");
}

static const char *program_says(int status, const char *text, const char *source)
{
    shell_write_text("p.mp", text);
    return shell_run(status, "LC_ALL=C pdu run p.mp %s --junit out.xml", source).err;
}

TEST(a_program_sums_up_its_failures_by_line)
{
    const char *text = program_says(1,
                                    "every 1us do\n  expect now < 11us, \"late at {now}\"\nend\n"
                                    "finally do expect true end\n",
                                    "good.vcd --for 100.5us");

    assert_contains(text, "p.mp:2:3: failed at 13 us: late at 13 us\n");
    assert_null(strstr(text, "failed at 14 us"));
    assert_contains(text, "p.mp:2: failed 91 of 101 times, first at 11 us: late at 11 us\n");
    assert_string_equal(xpath(COUNTS), "210");
    shell_write_text("p.mp", "on irq do expect now < 700us end\n");
    follow("run p.mp good.vcd");
    says(0, "activity failure-1.vcd irq --expect 'pulses == 2'");
}

TEST(an_expect_must_be_reached_unless_it_is_conditional)
{
    static const struct {
        int status;
        const char *text, *source;
    } cases[] = {
        { 2, "wait spare\nexpect true", "good.vcd" },
        { 2, "on spare do expect level(irq) end", "good.vcd" },
        { 2, "for x in [] do expect x end", "good.vcd" },
        { 2, "func f() expect true end\nsleep 1us", "good.vcd" },
        { 2, "func f() expect true end\nfunc g() f() end\nwait spare\ng()", "good.vcd" },
        { 2, "exit\nexpect true", "good.vcd" },
        { 3, "exit 3\nexpect true", "good.vcd" },
        { 0, "if level(irq) then expect false else sleep 1us end", "good.vcd" },
        { 0, "func f() expect false end\nif level(irq) then f() end", "good.vcd" },
        { 0, "on spare do expect false end", "good.vcd" },
        { 2, "on spare do expect false end", "empty.vcd" },
        { 2, "on spare do expect false end", "gap.vcd" },
        { 2, "on spare do expect false end", "cut.vcd" },
    };

    assert_contains(program_says(2, cases[0].text, "good.vcd"),
                    "p.mp:2: this expect was never reached, as the source ended in line 1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        program_says(cases[i].status, cases[i].text, cases[i].source);
        assert_string_equal(xpath(COUNTS), cases[i].status ? "101" : "100");
    }
}

TEST(a_signal_that_is_never_known_leaves_a_program_untested)
{
    static const char *const blind[] = {
        "let a = activity(floating, 1us)\nexpect a.pulses == 0",
        "expect spectrum(irq, 1ms, to: floating).count == 0",
        "on floating do expect false end",
        "on signal(\"floating\" + args[0]) do expect false end",
        "when duty(floating) > 50% do expect false end",
        "every 100us do expect read(floating) != 1 end",
        "expect read(floating) != 1",
        "expect not wait floating within 10us",
    };

    for (size_t i = 0; i < COUNT_OF(blind); i++) {
        shell_write_text("p.mp", blind[i]);
        assert_contains(says(2, "run p.mp good.vcd -- ''"), "floating, which was never known");
    }
    says(0, "activity good.vcd floating irq --interval 100us --record blind.dsk");
    program_says(2, "when duty(floating) > 50% do expect false end", "blind.dsk");
    program_says(0, "when duty(irq) > 50% do expect false end", "blind.dsk");
    program_says(0, "every 100us do expect level(unknown(floating)) end", "good.vcd");
    program_says(0, "on spare & floating do expect false end", "good.vcd");
    program_says(0, "expect read(mode) == 0", "good.vcd");
    shell_write_text("late.vcd", HEAD "#0 x! 0\"\n#5 1\"\n#8 0\" 1!\n#15 1\"\n#20\n");
    program_says(0, "every 1us do expect read(irq) != 0 end", "late.vcd");
    program_says(0, "wait irq\nexpect true", "late.vcd --clock isr");
    assert_contains(program_says(2, "if level(irq) then expect true end", "late.vcd"),
                    "unknown or missing; to take that for false, add == true");
}

TEST(a_wait_that_the_source_cuts_short_is_noted)
{
    const char *loop = "loop\nwait irq\nlet t = now\nwait isr\nexpect now - t < 50us\nend";

    assert_contains(program_says(0, loop, "hang.vcd"),
                    "p.mp:4: the source ended 300 us into this wait");
    assert_string_equal(program_says(0, loop, "good.vcd --for 900us"), "");
    assert_string_equal(program_says(0, loop, "hang.vcd --for 705us"), "");
    program_says(1, "loop\nwait irq\nexpect wait isr within 50us\nend", "hang.vcd");
}

TEST(a_failure_under_a_clock_tells_the_time_too)
{
    const char *text = program_says(1, "on mode == 2 do expect false end", "good.vcd --clock isr");

    assert_contains(text, "failed at cycle 1 (409 us)");
    assert_contains(text, "first at cycle 1 (409 us)");
}

#define SPECTRA " --library latency.sig "

TEST(a_limit_bounds_one_side)
{
    says(0, "compare good.vcd slow.vcd" SPECTRA "--limit 'max +100%' --limit 'max -0'");
    says(0, "compare good.vcd slow.vcd" SPECTRA "--limit 'irq max+9us' --limit 'min +0'");
    says(1, "compare good.vcd slow.vcd" SPECTRA "--limit 'max +8.9e-6s'");
    says(0, "compare slow.vcd good.vcd" SPECTRA "--limit 'max +0'");
    says(1, "compare slow.vcd good.vcd" SPECTRA "--limit 'max -49%'");
    assert_contains(says(1, "compare good.vcd slow.vcd" SPECTRA "--limit 'max +99%'"),
                    "such as max of irq to isr, from 9 us to 18 us (+100.00%), at 700 us\n");
    follow("compare good.vcd slow.vcd" SPECTRA "--limit 'max +99%'");
    says(0, "spectrum failure-1.vcd " LATENCY " --expect 'max == 18us'");
    says(1,
         "compare good.vcd slow.vcd" SPECTRA "--tolerance 250% --limit 'max +9%' --junit out.xml");
    assert_string_equal(xpath(COUNTS), "210");
    says(1, "compare good.vcd slow.vcd" SPECTRA "--tolerance 110%");
    says(0, "compare good.vcd slow.vcd" SPECTRA "--tolerance 110% --limit 'p50 +200%'");
    assert_contains(says(2, "compare good.vcd slow.vcd --limit 'most +1%'"), "name one of");
    assert_contains(says(2, "compare good.vcd slow.vcd --limit 'count +1'"), "as a rate");
    assert_contains(says(2, "compare good.vcd slow.vcd --limit 'max < 1us'"), "such as");
}

TEST(a_comparison_sees_what_is_missing)
{
    shell_write_text("brief.vcd", HEAD "#0 0! 0\"\n#100 1!\n#109 1\"\n#110 0! 0\"\n#499\n");
    shell_write_text("other.vcd", "$timescale 1us $end $var wire 1 ! irq $end "
                                  "$enddefinitions $end\n#0 0!\n#1000\n");
    shell_write_text("both.sig", "spectrum irq\nspectrum spare\n");
    assert_contains(says(1, "compare good.vcd hang.vcd" SPECTRA "--limit 'max +10%'"),
                    "to at least 300 us");
    says(1, "compare good.vcd hang.vcd" SPECTRA "--limit 'open +0'");
    says(0, "compare good.vcd hang.vcd" SPECTRA "--limit 'open +1' --limit 'count -34%'");
    assert_contains(says(1, "compare good.vcd brief.vcd" SPECTRA "--limit 'max +0'"), "under half");
    says(0, "compare brief.vcd good.vcd" SPECTRA "--limit 'max +0'");
    says(0, "compare good.vcd brief.vcd" SPECTRA);
    assert_contains(says(1, "compare good.vcd idle.vcd" SPECTRA "--limit 'max +0'"), "only in A");
    assert_contains(says(2, "compare idle.vcd idle.vcd" SPECTRA "--tolerance 5%"), "in common");
    assert_contains(says(2, "compare good.vcd empty.vcd" SPECTRA "--tolerance 5%"), "in common");
    assert_contains(says(2, "compare good.vcd good.vcd --library both.sig --tolerance 5%"),
                    "not tested for spare");
    assert_contains(says(2, "compare good.vcd good.vcd --limit 'max +0'"), "neither run measures");
    assert_contains(says(2, "compare good.vcd other.vcd" SPECTRA "--tolerance 5%"), "other.vcd");
    assert_contains(says(2, "compare good.vcd cut.vcd" SPECTRA "--tolerance 5%"), "cut.vcd");
}

TEST(a_diskette_says_what_to_measure_on_a_capture)
{
    says(0, "spectrum good.vcd " LATENCY " --interval 100us --record base.dsk");
    says(0, "compare base.dsk good.vcd --tolerance 0");

    const char *json =
        shell_run(1, "pdu compare base.dsk slow.vcd --limit 'max +10%%' --format json").out;

    assert_contains(json, "\"signal\":\"irq to isr\",\"of\":\"spectrum\",\"quantity\":\"max\",");
    assert_contains(json, "\"b\":1.8e-05,\"change\":1,\"beyond\":true}");
    assert_contains(json, "\"rate\":true,\"a\":3000,\"b\":3000,\"change\":0,\"beyond\":false}");
    assert_contains(says(2, "compare base.dsk base.dsk --for 1ms"), "is for a capture");
}

TEST(a_comparison_ignores_no_line_of_the_library)
{
    shell_write_text("words.sig", "wordmap mode\nactivity spare\n");
    assert_contains(says(2, "compare good.vcd hang.vcd --library words.sig --tolerance 5%"),
                    "not tested for \"wordmap mode\"");
    shell_write_text("words.sig", "wordmap mode --expect 'value < 3'\nactivity spare\n");
    says(0, "compare good.vcd hang.vcd --library words.sig --tolerance 5%");
    shell_write_text("max.sig", "spectrum " LATENCY " --expect 'max < 50us'\n");
    shell_run(0, "for r in good hang; do pdu record $r.vcd $r.dsk" SPECTRA "|| exit; done");
    says(0, "compare hang.vcd good.vcd --library max.sig");
    says(0, "compare hang.dsk good.vcd --library max.sig");
    says(1, "compare good.dsk hang.vcd --library max.sig");
    says(1, "compare good.vcd hang.dsk --library max.sig");
    assert_contains(says(1, "compare good.vcd hang.vcd --library max.sig --limit 'p99 +10%'"),
                    "\"max < 50us\" failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_are_exact),
        cmocka_unit_test(a_bad_expectation_is_refused_before_measuring),
        cmocka_unit_test(a_failure_tells_how_many_and_the_worst),
        cmocka_unit_test(the_suggested_command_shows_the_worst_case),
        cmocka_unit_test(nothing_measured_is_no_pass),
        cmocka_unit_test(an_unknown_value_fails),
        cmocka_unit_test(what_an_old_diskette_lacks_is_not_taken_for_zero),
        cmocka_unit_test(an_interrupted_run_is_no_pass),
        cmocka_unit_test(a_short_last_interval_fails_only_by_too_much),
        cmocka_unit_test(a_library_line_gates_its_own_display),
        cmocka_unit_test(junit_is_well_formed_and_tells_each_outcome),
        cmocka_unit_test(junit_never_replaces_an_input),
        cmocka_unit_test(a_program_sums_up_its_failures_by_line),
        cmocka_unit_test(an_expect_must_be_reached_unless_it_is_conditional),
        cmocka_unit_test(a_limit_bounds_one_side),
        cmocka_unit_test(a_comparison_sees_what_is_missing),
        cmocka_unit_test(a_diskette_says_what_to_measure_on_a_capture),
        cmocka_unit_test(a_comparison_ignores_no_line_of_the_library),
        cmocka_unit_test(a_signal_that_is_never_known_leaves_a_program_untested),
        cmocka_unit_test(a_wait_that_the_source_cuts_short_is_noted),
        cmocka_unit_test(a_failure_under_a_clock_tells_the_time_too),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
