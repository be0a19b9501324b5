#include "dcu/sources/sim/values.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "dcu/sources/sim/model.h"

static const struct {
    const char *name, *form;
    bool two_times;
} shapes[] = {
    [SHAPE_FIXED] = { "fixed", "fixed TIME", false },
    [SHAPE_EXPONENTIAL] = { "exponential", "exponential MEAN", false },
    [SHAPE_UNIFORM] = { "uniform", "uniform LEAST MOST", true },
    [SHAPE_NORMAL] = { "normal", "normal MEAN DEVIATION", true },
    [SHAPE_LOGNORMAL] = { "lognormal", "lognormal MEAN DEVIATION", true },
};

bool value_whole(struct script *script, uint64_t least, uint64_t most, uint64_t *out)
{
    *out = 0;
    do {
        const char *word = script_word(script, "a number");
        uint64_t term = 0;

        if (!word || !units_parse_whole(word, *out ? 0 : least, most, &term, script->err))
            return false;
        *out = add_saturating(*out, term);
    } while (script_accept(script, "+"));
    return *out <= most ||
           FAIL(script->err, "the sum is %" PRIu64 "; keep it to %" PRIu64 " or less", *out, most);
}

bool value_chance(struct script *script, double *out)
{
    const char *word = script_word(script, "a chance");
    const char *rest = word;
    struct ratio number;

    if (!word)
        return false;
    if (units_scan_decimal(&rest, &number) && (!*rest || strcmp(rest, "%") == 0)) {
        bool percent = *rest || script_accept(script, "%");

        *out = quotient_to_double(number.num, (u128)number.den * (percent ? 100 : 1));
        if (*out <= 1)
            return true;
    }
    return FAIL(script->err, "\"%.60s\" is not a chance; write 0%% to 100%%, or 0 to 1", word);
}

/* The nearest tick, refusing what would round to none or could never pass. */
static bool seconds_to_ticks(struct ratio seconds, uint64_t *out)
{
    uint64_t halves = ratio_floor(seconds, 2 * NS_PER_S);

    *out = halves / 2 + halves % 2;
    return (halves >= 2 || seconds.num == 0) && *out <= SIM_HORIZON;
}

/* TIME, whose unit may be a word of its own. */
static bool take_ticks(struct script *script, uint64_t *out)
{
    const char *word = script_word(script, "a time");
    const char *unit = script_peek(script);
    struct duration time;

    if (!word || !units_parse_time(word, &time, script->err))
        return false;
    if (time.bare && unit && !strchr("0123456789.", *unit)) {
        script->next_word++;
        if (!units_parse_time(label_printf("%s %s", word, unit).text, &time, script->err))
            return false;
    }
    if (time.bare && time.value.num > 0)
        return FAIL(script->err, "\"%.60s\" has no unit; write such as %.60sms", word, word);
    return seconds_to_ticks(time.value, out) ||
           FAIL(script->err, "\"%.60s\" is out of range; write a time from 1ns to 100 years", word);
}

static bool take_shape(struct script *script, enum shape *out)
{
    const char *word = script_peek(script);

    *out = SHAPE_FIXED;
    if (!word || !isalpha((unsigned char)*word))
        return true;
    for (; *out < COUNT_OF(shapes); ++*out) {
        if (script_accept(script, shapes[*out].name)) {
            script->form = shapes[*out].form;
            return true;
        }
    }
    return FAIL(script->err,
                "\"%.60s\" is not a time; write such as 10ms, exponential 10ms, uniform 5ms 15ms, "
                "normal 10ms 2ms or lognormal 10ms 20ms",
                word);
}

bool value_time(struct script *script, struct distribution *out)
{
    enum shape shape = SHAPE_FIXED;
    uint64_t first = 0;
    uint64_t second = 0;

    if (!take_shape(script, &shape) || !take_ticks(script, &first) ||
        (shapes[shape].two_times && !take_ticks(script, &second)))
        return false;
    if (shape == SHAPE_UNIFORM && second < first)
        return FAIL(script->err, "the times are the wrong way round; write: %s", script->form);
    if (shape == SHAPE_LOGNORMAL && first == 0)
        return FAIL(script->err, "a lognormal time needs a mean above 0");
    *out = distribution_make(shape, first, second);
    return true;
}

/* Spaces may stand around the slash. */
static struct label take_rate_words(struct script *script)
{
    struct label rate = { "" };

    for (const char *part = NULL;
         (part = script_peek(script)) && (!*rate.text || text_ends_with(rate.text, "/") ||
                                          (*part == '/' && !strchr(rate.text, '/')));)
        rate = label_printf("%s%s", rate.text, script_word(script, "a rate"));
    return rate;
}

bool value_rate(struct script *script, struct distribution *out)
{
    struct label spelled = take_rate_words(script);
    const char *word = spelled.text;
    const char *rest = word;
    struct ratio count;
    struct duration unit;
    uint64_t gap = 0;

    if (!*word)
        return script_expected(script, "a rate");
    if (!units_scan_decimal(&rest, &count) || count.num == 0 || *rest != '/' ||
        !units_parse_time(label_printf("1 %s", rest + 1).text, &unit, script->err) || unit.bare ||
        !ratio_divide(unit.value, count, &unit.value) || !seconds_to_ticks(unit.value, &gap))
        return FAIL(script->err,
                    "\"%.60s\" is not a rate; write such as 7/s, 0.5/ms or 20/min, above 0 and "
                    "up to 1/ns",
                    word);
    *out = distribution_make(SHAPE_EXPONENTIAL, gap, 0);
    return true;
}
