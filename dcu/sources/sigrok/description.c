#include "dcu/sources/sigrok/description.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

static void add_rate(struct sigrok_description *out, char *line)
{
    struct ratio rate;

    line[strcspn(line, "(")] = '\0';
    if (units_parse_rate(line, &rate, &(struct error){ 0 }) && rate.den == 1)
        ARRAY_PUSH(out->rates, rate.num);
}

static void take_line(struct sigrok_description *out, char *line)
{
    static const char most[] = "Maximum number of samples: ";
    static const char logic[] = "Logic: channel";

    out->is_analyzer |= strcmp(line, "Logic analyzer") == 0;
    out->is_demo |= strcmp(line, "Demo device") == 0;
    out->counts |= text_starts_with(line, "limit_samples") || text_starts_with(line, most);
    if (text_starts_with(line, most))
        out->samples_max = strtoull(line + strlen(most), NULL, 10);
    if (text_starts_with(line, "continuous:")) {
        out->streams = true;
        out->streams_if_told = strstr(line, "off (current)") != NULL;
    }
    if (text_starts_with(line, logic)) {
        line += strlen(logic);
        for (strsep(&line, " "); line;)
            words_add(&out->logic, strsep(&line, " "));
    }
}

bool sigrok_description_parse(char *text, struct sigrok_description *out)
{
    bool in_rates = false;

    *out = (struct sigrok_description){ 0 };
    while (text) {
        char *line = strsep(&text, "\n");
        size_t indent = strspn(line, " ");

        line = text_trim(line);
        if (indent == 0 && !out->model.address)
            sigrok_model_parse(line, &out->model);
        else if (indent > 4 && in_rates)
            add_rate(out, line);
        else if (!(in_rates = text_starts_with(line, "samplerate - ")))
            take_line(out, line);
    }
    if (out->logic.count == 0)
        words_add_all(&out->logic, &out->model.channels);
    return out->model.address != NULL;
}

void sigrok_description_free(struct sigrok_description *description)
{
    sigrok_model_free(&description->model);
    words_free(&description->logic);
    free(description->rates.items);
}

uint64_t sigrok_rate_up_to(const struct sigrok_description *description, uint64_t most)
{
    uint64_t best = 0;
    struct ratio round;

    for (size_t i = 0; i < description->rates.count; i++)
        if (description->rates.items[i] <= most)
            best = MAX(best, description->rates.items[i]);
    for (unsigned i = 0; description->rates.count == 0 && ratio_round_number(i, &round); i++)
        if (round.den == 1 && round.num <= most)
            best = round.num;
    return best;
}
