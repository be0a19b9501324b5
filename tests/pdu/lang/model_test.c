/*
 * Random programs on random waves. Each must print what a tick-by-tick model says; and the same,
 * to the last tick, from a file, at a small block size, and through a slow pipe.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "pdu/lang/runtime/runtime.h"
#include "tests/support/loopback.h"
#include "tests/support/naive_signal.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { ROUNDS = 120, SIGNALS = 5, PLAIN_SIGNALS = 3, STEPS = 8, RULES_MAX = 4 };

enum deed { WAIT, WAIT_ANY, SLEEP, LEVEL, READ, ACTIVITY, DEEDS, ON, EVERY, WHEN };

/* A statement of the body, or a rule. */
struct act {
    enum deed deed;
    size_t signal, other;
    uint64_t ticks;
    bool reads; /* a rule that also prints the bus */
    uint64_t held;
    bool fired;
};

struct trial {
    struct chance chance;
    struct wave wave;
    struct naive_signal signals[SIGNALS], bus;
    struct act steps[STEPS], rules[RULES_MAX];
    size_t rule_count;
    uint64_t interval;
    struct buffer program, expected;

    /* The model's body. */
    size_t step;
    uint64_t began, taken[SIGNALS];
};

/* The first three are spelled out as the program runs, so they get their nodes late. */
static const char *const spellings[SIGNALS] = { "signal(\"D{zero}\")", "!signal(\"D{zero}\")",
                                                "signal(\"D{zero + 1}\")", "s3", "s4" };

static void make_signals(struct trial *trial)
{
    for (size_t i = 0; i < SIGNALS; i++) {
        trial->signals[i] =
            i < PLAIN_SIGNALS
                ? naive_range(&trial->wave, i / 2, i / 2)
                : naive_filtered(&trial->wave, naive_signal(&trial->wave, &trial->chance, 2),
                                 90 + i);
        if (i >= PLAIN_SIGNALS)
            buffer_printf(&trial->program, "signal s%zu = %s\n", i, trial->signals[i].text);
    }
    for (size_t t = 0; t < trial->wave.moments; t++) {
        trial->signals[1].values[t] ^= 1;
        trial->signals[1].levels[t] = trial->signals[1].values[t] ? HIGH : LOW;
    }
    trial->bus = naive_range(&trial->wave, 23, 8);
    buffer_add_text(&trial->program, "word bus = D[23:8]\nlet zero = 0\nlet t0 = now\n"
                                     "func say(x) print (now - t0) / 1ns, x end\n");
}

static struct act choose_act(struct trial *trial, enum deed deed)
{
    struct chance *chance = &trial->chance;

    return (struct act){ .deed = deed,
                         .signal = chance_below(chance, SIGNALS),
                         .other = chance_below(chance, SIGNALS),
                         .ticks =
                             trial->wave.length / 2000 + chance_size(chance, 9) + (deed != WAIT),
                         .reads = chance_one_in(chance, 3) };
}

static void write_act(struct buffer *out, const struct act *act, size_t number)
{
    const char *signal = spellings[act->signal];
    unsigned ticks = (unsigned)act->ticks;

    if (act->deed == WAIT)
        buffer_printf(out, "say(wait %s within %uns)\n", signal, ticks);
    else if (act->deed == WAIT_ANY)
        buffer_printf(out, "say(wait any [%s, %s] within %uns)\n", signal, spellings[act->other],
                      ticks);
    else if (act->deed == SLEEP)
        buffer_printf(out, "sleep %uns\n", ticks);
    else if (act->deed == LEVEL || act->deed == READ)
        buffer_printf(out, act->deed == LEVEL ? "say(level(%s))\n" : "say(read(%s))\n",
                      act->deed == LEVEL ? signal : "bus");
    else if (act->deed == ACTIVITY)
        buffer_printf(out, "let a = activity(%s, %uns)\nsay(\"{a.active / 1ns} {a.pulses}\")\n",
                      signal, ticks);
    else if (act->deed == ON)
        buffer_printf(out, "on %s", signal);
    else if (act->deed == EVERY)
        buffer_printf(out, "every %uns", ticks);
    else
        buffer_printf(out, "when duty(s%zu) > 30%% for %uns", PLAIN_SIGNALS + act->signal % 2,
                      ticks);
    if (act->deed > DEEDS)
        buffer_printf(out, " do say(\"rule %zu\")%s end\n", number,
                      act->reads ? "; say(read(bus))" : "");
}

static void make_program(struct trial *trial)
{
    struct chance *chance = &trial->chance;

    make_signals(trial);
    trial->interval = trial->wave.length / 1000 + 1 + chance_size(chance, 9);
    trial->rule_count = chance_below(chance, RULES_MAX + 1);
    for (size_t i = 0; i < trial->rule_count; i++) {
        trial->rules[i] = choose_act(trial, (enum deed)(ON + chance_below(chance, 3)));
        write_act(&trial->program, &trial->rules[i], i);
    }
    buffer_add_text(&trial->program, "loop\n");
    for (size_t i = 0; i < STEPS; i++) {
        trial->steps[i] =
            choose_act(trial, i + 1 < STEPS ? (enum deed)chance_below(chance, DEEDS) : SLEEP);
        trial->steps[i].ticks += chance_one_in(chance, 20) ? trial->wave.length / 3 : 0;
        write_act(&trial->program, &trial->steps[i], i);
    }
    buffer_add_text(&trial->program, "end\n");
}

static void expect_line(struct trial *trial, size_t t, struct label text)
{
    buffer_printf(&trial->expected, "%zu %s\n", t, text.text);
}

static void expect_bus(struct trial *trial, size_t t)
{
    expect_line(trial, t,
                trial->wave.at[t].gap ? label_printf("none")
                                      : label_printf("%" PRIu64, trial->bus.values[t]));
}

struct tally_of {
    uint64_t active, pulses, covered;
};

static struct tally_of count(const struct trial *trial, size_t signal, size_t from, size_t to)
{
    struct tally_of sum = { 0 };

    for (size_t t = from; t < to; t++) {
        sum.covered += !trial->wave.at[t].gap;
        sum.active += !trial->wave.at[t].gap && trial->signals[signal].values[t];
        sum.pulses += wave_rises(&trial->wave, trial->signals[signal].levels, t);
    }
    return sum;
}

static bool fires(struct trial *trial, struct act *rule, size_t t)
{
    if (rule->deed == ON)
        return wave_rises(&trial->wave, trial->signals[rule->signal].levels, t);
    if (rule->deed == EVERY || t % trial->interval != 0)
        return rule->deed == EVERY && t % rule->ticks == 0;

    struct tally_of sum = count(trial, PLAIN_SIGNALS + rule->signal % 2, t - trial->interval, t);
    bool holds = 10 * sum.active > 3 * sum.covered;
    bool had_fired = rule->fired;

    rule->held = holds ? rule->held + trial->interval : 0;
    rule->fired = holds && rule->held >= rule->ticks;
    return rule->fired && !had_fired;
}

static bool takes(struct trial *trial, size_t signal, size_t t)
{
    bool rises =
        trial->taken[signal] != t && wave_rises(&trial->wave, trial->signals[signal].levels, t);

    trial->taken[signal] = rises ? t : trial->taken[signal];
    return rises;
}

/* False while the statement is still waiting. */
static bool model_step(struct trial *trial, const struct act *act, size_t t)
{
    bool due = t == trial->began + act->ticks;

    if (act->deed == WAIT || act->deed == WAIT_ANY) {
        size_t index = takes(trial, act->signal, t)                           ? 0
                       : act->deed == WAIT_ANY && takes(trial, act->other, t) ? 1
                                                                              : 2;
        static const char *const results[2][3] = { { "true", "", "false" }, { "0", "1", "none" } };

        if (index < 2 || due)
            expect_line(trial, t, label_printf("%s", results[act->deed == WAIT_ANY][index]));
        return index < 2 || due;
    }
    if (act->deed == LEVEL)
        expect_line(trial, t,
                    label_printf(count(trial, act->signal, t, t + 1).active ? "true" : "false"));
    if (act->deed == READ)
        expect_bus(trial, t);
    if (act->deed == ACTIVITY && due) {
        struct tally_of sum = count(trial, act->signal, trial->began, t);

        expect_line(trial, t, label_printf("%" PRIu64 " %" PRIu64, sum.active, sum.pulses));
    }
    return due || act->deed == LEVEL || act->deed == READ;
}

static void model_rules(struct trial *trial, bool on_rises, size_t t)
{
    for (size_t i = 0; i < trial->rule_count; i++) {
        struct act *rule = &trial->rules[i];

        if ((rule->deed == ON) != on_rises || !fires(trial, rule, t))
            continue;
        expect_line(trial, t, label_printf("rule %zu", i));
        if (rule->reads)
            expect_bus(trial, t);
    }
}

static void run_model(struct trial *trial)
{
    for (size_t t = 0; t < trial->wave.length; t++) {
        if (t > 0) {
            model_rules(trial, false, t);
            model_rules(trial, true, t);
        }
        for (; model_step(trial, &trial->steps[trial->step % STEPS], t); trial->step++)
            trial->began = t;
    }
}

static void print(void *context, const char *text, uint64_t tick)
{
    (void)tick;
    buffer_printf(context, "%s\n", text);
}

static void report(void *context, const struct faults *faults, bool passing)
{
    (void)passing;
    buffer_add_text(context, faults_text(faults));
}

static bool go_on(void *context)
{
    return context != NULL;
}

static struct buffer run_program(struct trial *trial, struct feed_source source)
{
    struct label interval = label_printf("%" PRIu64 "ns", trial->interval);
    struct buffer out = { 0 };
    struct faults faults = { 0 };
    struct loopback loop;
    struct error err;

    loopback_start(&loop);

    struct library *library = library_parse("none", "", (struct library_source){ 0 }, &err);
    struct runtime *runtime = runtime_new(&(struct runtime_settings){
        .host = { .context = &out, .print = print, .report = report, .go_on = go_on },
        .origin = { .source = source, .link = loop.master },
        .interval = interval.text });

    REQUIRE(runtime_enter(runtime, script_new("random", buffer_text(&trial->program)), library,
                          &faults),
            "%s", faults_text(&faults));
    while (!runtime_status(runtime).over) {
        struct pollfd watch[2];
        uint64_t due_ns = runtime_step(runtime, TICK_NEVER, watch);

        poll(watch, COUNT_OF(watch), clock_timeout_ms(due_ns));
    }
    runtime_free(runtime);
    library_free(library);
    loopback_stop(&loop);
    return out;
}

static void check_same(struct trial *trial, const char *how, const char *got, const char *wanted,
                       size_t length)
{
    size_t same = 0;

    while (same < length && got[same] == wanted[same])
        same++;

    size_t from = same - MIN(same, 60);

    REQUIRE(same == length, "%s, interval %" PRIu64 ", of\n%s\nprints\n%.120s\nin place of\n%.120s",
            how, trial->interval, buffer_text(&trial->program), got + from, wanted + from);
}

/* Returns how many bytes the model expects. */
static size_t try_seed(uint64_t seed)
{
    struct trial trial = { .chance = { seed } };
    struct feed_source source = { .name = "wave" };
    struct label name = label_printf("seed %" PRIu64, seed);

    trial.wave = wave_random(&trial.chance, seed & 1);
    if (seed & 1) {
        wave_write_vcd(&trial.wave, &trial.chance, "wave");
    } else {
        source.raw = wave_write_raw(&trial.wave, &trial.chance, "wave");
        source.rate = RATIO(1000000000, 1);
    }
    make_program(&trial);
    run_model(&trial);

    struct buffer whole = run_program(&trial, source);
    size_t size = trial.expected.size;

    check_same(&trial, name.text, buffer_text(&whole), buffer_text(&trial.expected), size);
    REQUIRE(whole.size == size ||
                strtoull(buffer_text(&whole) + size, NULL, 10) == trial.wave.length,
            "%s prints more: %.80s", name.text, buffer_text(&whole) + size);
    for (int piped = 0; piped <= 1; piped++) {
        pid_t writer =
            piped ? shell_start(
                        "exec dd if=wave of=fifo status=none bs=$(($(wc -c <wave) / 500 + %d))",
                        1 + (int)chance_size(&trial.chance, 8))
                  : 0;

        source.name = piped ? "fifo" : "wave";
        source.grain = piped ? 0 : trial.wave.length / 1000 + 1 + chance_size(&trial.chance, 6);

        struct buffer other = run_program(&trial, source);

        check_same(&trial, label_printf("%.30s by %s", name.text, piped ? "pipe" : "grain").text,
                   buffer_text(&other), buffer_text(&whole), whole.size + 1);
        assert_true(!writer || shell_finish(writer, 0) == 0);
        buffer_free(&other);
    }
    for (size_t i = 0; i < SIGNALS; i++)
        naive_signal_free(&trial.signals[i]);
    naive_signal_free(&trial.bus);
    buffer_free(&whole);
    buffer_free(&trial.program);
    buffer_free(&trial.expected);
    free(trial.wave.at);
    return size;
}

TEST(programs_print_what_the_model_does_however_the_data_come)
{
    const char *rounds = getenv("PROBETOP_ROUNDS");
    const char *first = getenv("PROBETOP_SEED");
    uint64_t seed = first ? strtoull(first, NULL, 10) : 1;
    uint64_t count = rounds ? strtoull(rounds, NULL, 10) : ROUNDS;
    size_t printed = 0;

    assert_int_equal(mkfifo("fifo", 0600), 0);
    for (uint64_t i = 0; i < count; i++)
        printed += try_seed(seed + i);
    REQUIRE(count < ROUNDS || printed > 1000 * count,
            "the programs print too little to prove anything");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_print_what_the_model_does_however_the_data_come),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
