/* One line, to each parser of a name or a quantity that a user types. One of them must take it. */
#include "dcu/sources/gpio/address.h"
#include "pdu/fleet/address.h"
#include "pdu/options/options.h"
#include "tests/fuzz/fuzz.h"

static bool is_command_line(const char *line, struct error *err)
{
    struct invocation call = { 0 };
    word_list words = { 0 };
    bool ok = words_split(line, &words, err) && words.count > 1 &&
              options_parse(words.items, words.count, &call, err);

    invocation_free(&call);
    words_free(&words);
    return ok;
}

static bool run(struct scanner input, struct error *err)
{
    char *line = fuzz_take_line(&input);
    struct address fleet;
    bool ok = address_parse(line, &fleet, err);

    if (ok)
        address_free(&fleet);
    ok |= units_parse_rate(line, &(struct ratio){ 0 }, err);
    ok |= units_parse_size(line, &(uint64_t){ 0 }, err);
    ok |= is_command_line(line, err);

    struct gpio_address *gpio = NEW(struct gpio_address);

    ok |= gpio_address_parse(line, gpio, err);
    free(gpio);
    free(line);
    return ok;
}

const struct target settings_target = { "settings", run, NULL };
