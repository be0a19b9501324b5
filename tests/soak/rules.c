#include "tests/soak/rules.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/units.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define PROGRAM                                                                          \
    "let tick = %" PRIu64 "ns\n"                                                         \
    "let beats = 0; let crowded = 0; let held = 0s\n"                                    \
    "write_file(\"begun\", format(\"%%d\", now / tick))\n"                               \
    "on beat do beats += 1 end\n"                                                        \
    "every %" PRIu64 " * tick do\n"                                                      \
    "  let all = format(\"%%d %%d %%d %%d\", now / tick, beats, crowded, held / tick)\n" \
    "  append_file(\"tallies\", all)\n"                                                  \
    "  alert all\n"                                                                      \
    "  snapshot \"at-{now / tick}.vcd\" before 10ms after 10ms\n"                        \
    "end\n"                                                                              \
    "when pulses(beat) > %" PRIu64 " do crowded += 1 end\n"                              \
    "finally do write_file(\"ended\", now) end\n"                                        \
    "loop\n"                                                                             \
    "  wait ask\n"                                                                       \
    "  let since = now\n"                                                                \
    "  wait !ask\n"                                                                      \
    "  held += now - since\n"                                                            \
    "end\n"

/* An interval holds this many beats, or one more. */
static uint64_t usual_beats(const struct rules *rules)
{
    return rules->interval / rules->pattern->beat.period;
}

void rules_write(const struct rules *rules)
{
    char *text =
        memory_format(PROGRAM, NS_PER_S / rules->pattern->rate, rules->period, usual_beats(rules));

    shell_write_text("rules.mp", text);
    free(text);
}

bool rules_have_begun(void)
{
    return access("begun", F_OK) == 0;
}

bool rules_have_ended(void)
{
    return access("ended", F_OK) == 0;
}

/* The rises after `began` and before `end`. */
static uint64_t rises(const struct train *train, uint64_t began, uint64_t end)
{
    return end > began ? train_rises(train, end) - train_rises(train, began + 1) : 0;
}

uint64_t rules_check(const struct rules *rules, uint64_t end)
{
    const struct train *beat = &rules->pattern->beat, *ask = &rules->pattern->ask;
    uint64_t began = strtoull(shell_run(0, "cat begun").out, NULL, 10);
    uint64_t count = 0, crowded = 0, closed = began;
    bool was_crowded = false;
    char *text = memory_text(shell_run(0, "cat tallies").out);
    char *rest = text;

    for (const char *line = NULL; (line = lines_next(&rest)) && *line;) {
        uint64_t now = began + ++count * rules->period;

        /* At one tick, "every" runs before "when", so the interval that ends now is not in. */
        for (; closed + rules->interval < now; closed += rules->interval) {
            bool is_crowded =
                rises(beat, began, closed + rules->interval) - rises(beat, began, closed) >
                usual_beats(rules);

            crowded += is_crowded && !was_crowded;
            was_crowded = is_crowded;
        }

        char *wanted = memory_format("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, now,
                                     rises(beat, began, now), crowded,
                                     rises(ask, began, now - ask->width) * ask->width);

        assert_string_equal(line, wanted);
        free(wanted);
        REQUIRE(access(label_printf("at-%" PRIu64 ".vcd", now).text, F_OK) == 0,
                "there is no snapshot of tick %" PRIu64, now);
    }
    free(text);
    REQUIRE(count > 0 && began + (count + 1) * rules->period >= end,
            "the tallies stop after %" PRIu64, count);
    return count;
}
