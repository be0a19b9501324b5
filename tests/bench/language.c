/* The language's rows. Each program checks its own count, so a wrong one fails the row. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "tests/bench/bench.h"

static bool write_program(const char *text, struct error *err)
{
    FILE *file = fopen("bench.mp", "we");
    bool ok = file && fputs(text, file) >= 0;

    if (file)
        ok &= fclose(file) == 0;
    return ok || FAIL(err, "cannot write bench.mp: %s", strerror(errno));
}

/* In the test pattern, count[1] rises every 4 us, and pulse and ack every 64. */
bool language_speed(struct contest *contest, unsigned what, struct error *err)
{
    static const struct {
        const char *options, *program;
        double count, limit;
    } cases[] = {
        [LANGUAGE_ON] = { "--for 20s",
                          "on count[1] do n += 1 end\n"
                          "finally do expect n == 5000000 end\n",
                          5e6, 5e6 },
        [LANGUAGE_GUARDS] = { "--for 20s --interval 16us",
                              "when duty(walk[0]) > 50% do n += 1 end\n"
                              "when duty(walk[1]) > 50% do n += 1 end\n"
                              "when pulses(pulse) > 0 do n += 1 end\n"
                              "when pulses(count[0]) < 8 for 1ms do n += 1 end\n"
                              "finally do expect n == 3 * 312500 end\n",
                              5e6, 5e6 },
        [LANGUAGE_WAITS] = { "--for 32s",
                             "finally do expect n == 500000 end\n"
                             "loop\n"
                             "  wait pulse\n"
                             "  if wait ack within 50us then n += 1 end\n"
                             "end\n",
                             1e6, 2e5 },
    };
    char *text = memory_format("let n = 0\n%s", cases[what].program);
    bool ok = write_program(text, err);

    free(text);
    trial_add(&contest->ours, "pdu run bench.mp test: %s", cases[what].options);
    contest->peer.seconds = cases[what].count / cases[what].limit;
    return ok;
}

static const struct {
    const char *program;
    unsigned size;
} growths[] = {
    [GROWTH_LIST] = { "let l = []\nfor i in 1..n do l += [i] end\nexpect len(l) == n\n", 400000 },
    [GROWTH_STRING] = { "let s = \"\"\nwhile len(s) < n do s += \"x\" end\nexpect len(s) == n\n",
                        400000 },
    [GROWTH_QUEUE] = { "let l = []\nfor i in 1..n do append(l, i) end\n"
                       "for i in 1..n do expect remove(l, 0) == i end\n",
                       400000 },
    [GROWTH_MAP] = { "let m = {}\nfor i in 1..n do m[i] += 1 end\n"
                     "for i in 1..n do expect remove(m, i) == 1 end\n",
                     100000 },
    [GROWTH_SIGNALS] = { "word w = {count, walk, count}\n"
                         "for i in 1..n do wait w == i within 10us end\nexpect now > n * 9us\n",
                         2000 },
};

static bool contest_sizes(struct contest *contest, unsigned what, unsigned size, struct error *err)
{
    char *text = memory_format("let n = number(args[0])\n%s", growths[what].program);
    bool ok = write_program(text, err);

    free(text);
    trial_add(&contest->peer, "pdu run bench.mp test: --for 1h -- %u", size);
    trial_add(&contest->ours, "pdu run bench.mp test: --for 1h -- %u", 10 * size);
    return ok;
}

/* Time that grows with the size gives 0.10x, and with its square, 0.01x. */
bool language_growth(struct contest *contest, unsigned what, struct error *err)
{
    return contest_sizes(contest, what, growths[what].size, err);
}

bool language_signal_memory(struct contest *contest, unsigned count, struct error *err)
{
    contest->once = true;
    return contest_sizes(contest, GROWTH_SIGNALS, count, err);
}

bool language_memory(struct contest *contest, unsigned hours, struct error *err)
{
    contest->once = true;
    trial_add(&contest->peer, "pdu run bench.mp sim:dualcpu --for 1h");
    trial_add(&contest->ours, "pdu run bench.mp sim:dualcpu --for %uh", hours);
    return write_program("let last = []\n"
                         "on cpu1.request do last = [\"{now}\", duty(\"ch*.busy\")] end\n"
                         "when duty(cpu1.wait) > 50% for 2s do alert last end\n"
                         "loop\n"
                         "  wait any [cpu1.request, !signal(\"cpu{len(args) + 2}.busy\")]\n"
                         "  last = spectrum([cpu1.wait, cpu2.busy], 10s)\n"
                         "end\n",
                         err);
}

/* The GPIO driver stamps the output's edge, so the program can time its own rule. */
bool language_latency(struct contest *contest, unsigned limit_ms, struct error *err)
{
    struct trial trial = { 0 };

    trial_add(&trial, "pdu-storm run bench.mp gpio:calm:0,1,output=0");

    bool ok = write_program("on \"0\" do set 1 to 1; set 1 to 0 end\n"
                            "sleep 100ms\n"
                            "let s = spectrum(\"0\", 5s, to: \"1\")\n"
                            "expect s.count > 300\n"
                            "write_file(\"slowest\", s.max / 1s)\n"
                            "exit\n",
                            err) &&
              trial_run(&trial, err);
    char *slowest = ok ? lines_read_file("slowest", err) : NULL;

    contest->ours.seconds = slowest ? strtod(slowest, NULL) : 0;
    contest->ours.megabytes = trial.megabytes;
    contest->peer.seconds = limit_ms / 1000.0;
    trial_free(&trial);
    free(slowest);
    return slowest != NULL;
}
