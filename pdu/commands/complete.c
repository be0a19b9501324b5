/*
 * pdu --complete, which the shells' completion calls. A command's synopsis says what each of its
 * arguments is, and an option's form what its value is, so nothing here lists either.
 */
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "frames/screen.h"
#include "isa/schemes.h"
#include "isa/sensor.h"
#include "pdu/commands/command.h"

struct completion {
    struct offers offers;
    struct invocation call; /* of the earlier words */
    const struct command *command;
    const char *source; /* NULL until one has been passed */
};

/* Whether a FIFO or a device is there, under the name before any settings. `path` may be NULL. */
static bool is_special(const char *path)
{
    char *bare = path ? memory_slice(path, strcspn(path, ",")) : NULL;
    struct stat status;
    bool special = bare && stat(bare, &status) == 0 && !S_ISREG(status.st_mode);

    free(bare);
    return special;
}

/* For the caller to free. NULL unless opening it is quick, and takes nothing from anyone. */
static char *harmless_source(const struct completion *completion)
{
    const char *typed = completion->source;
    const char *home = getenv("HOME");
    struct stat status;

    if (!typed || completion->call.options[OPTION_VIA] ||
        is_special(completion->call.options[OPTION_LIBRARY]) ||
        (text_starts_with(typed, "sim:") && is_special(typed + strlen("sim:"))))
        return NULL;
    if (text_starts_with(typed, "sim:") || text_starts_with(typed, "test:"))
        return memory_text(typed);

    char *path = home && text_starts_with(typed, "~/") ? memory_format("%s%s", home, typed + 1)
                                                       : memory_text(typed);

    if (!strchr(path, ':') && strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
        S_ISREG(status.st_mode))
        return path;
    free(path);
    return NULL;
}

static void offer_signals(struct completion *completion)
{
    struct error ignored;
    char *source = harmless_source(completion);
    struct library *library = source ? options_library(&completion->call, source, &ignored) : NULL;
    struct origin *origin =
        library ? command_open(&completion->call, source, library, ORIGIN_WIRES, &ignored) : NULL;
    word_list names = { 0 };

    if (origin)
        choices_complete(origin->scope, offers_start(&completion->offers), &names);
    for (size_t i = 0; i < names.count; i++)
        offers_add(&completion->offers, "", names.items[i], "");
    words_free(&names);
    origin_close(origin);
    library_free(library);
    free(source);
}

/* The library's, and the start of each form. */
static void offer_buses(struct completion *completion)
{
    struct library *library =
        is_special(completion->call.options[OPTION_LIBRARY])
            ? NULL
            : options_library(&completion->call, completion->source, &(struct error){ 0 });

    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);

        if (line->applies && line->definition.bus)
            offers_add(&completion->offers, "", line->definition.name, line->definition.expression);
    }
    for (size_t i = 0; i < bus_table_size; i++)
        offers_add(&completion->offers, "", bus_table[i].name, bus_table[i].summary);
    library_free(library);
}

static void offer_commands(struct offers *offers)
{
    for (size_t i = 0; command_at(i); i++)
        offers_add(offers, "", command_at(i)->name, command_at(i)->summary);
}

static bool is_literal(const char *form)
{
    return *form >= 'a' && *form <= 'z' && !strchr(form, ':');
}

/* For a word of a synopsis, or the form of an option's value. */
static void offer_form(struct completion *completion, const char *form)
{
    struct offers *offers = &completion->offers;

    if (is_literal(form))
        offers_add_choices(offers, "", form, "");
    else if (strcmp(form, "SOURCE") == 0)
        schemes_offer(offers, true);
    else if (text_is_one_of(form, "FILE OUT PROGRAM A B"))
        offers_add_files(offers, "");
    else if (text_starts_with(form, "SIGNAL") || strcmp(form, "WORD") == 0)
        offer_signals(completion);
    else if (strcmp(form, "BUS") == 0)
        offer_buses(completion);
    else if (strcmp(form, "LEVEL") == 0)
        offers_add_choices(offers, "", LEVEL_NAMES, "");
    else if (text_starts_with(form, "nats://"))
        offers_add(offers, "", "nats://", "");
    else if (strcmp(form, "COMMAND") == 0 && completion->command == &help_command)
        offer_commands(offers);
}

/* Lays the arguments so far along one of a synopsis's alternatives, and offers what follows. */
static void follow_usage(struct completion *completion, char *usage, bool offering)
{
    const word_list *arguments = &completion->call.arguments;
    size_t index = MIN(1, arguments->count);
    char *form = NULL;

    while ((form = strsep(&usage, " ")) && !text_starts_with(form + (*form == '['), "--")) {
        bool repeats = strstr(form, "...") != NULL;

        form += *form == '[';
        form[strcspn(form, "].")] = '\0';
        if (index == arguments->count || repeats) {
            if (offering)
                offer_form(completion, form);
            if (index == arguments->count)
                return;
            index = arguments->count;
        } else if (is_literal(form) && !text_is_one_of(arguments->items[index], form)) {
            return;
        } else if (strcmp(form, "SOURCE") == 0) {
            completion->source = arguments->items[index++];
        } else {
            index++;
        }
    }
}

static void follow_synopsis(struct completion *completion, bool offering)
{
    for (const char *rest = completion->command->synopsis; rest;) {
        const char *bar = strstr(rest, " | ");
        char *usage = memory_slice(rest, bar ? (size_t)(bar - rest) : strlen(rest));

        follow_usage(completion, usage, offering);
        free(usage);
        rest = bar ? bar + 3 : NULL;
    }
}

static void offer_value(struct completion *completion, const char *option, const char *form)
{
    for (size_t i = 0; i < FRAMES && strcmp(option, option_table[OPTION_FRAME].name) == 0; i++)
        offers_add(&completion->offers, "", frame_table[i]->name, frame_table[i]->title);
    for (size_t i = PART_LINK; i < PARTS && strcmp(option, option_table[OPTION_INJECT].name) == 0;
         i++)
        offers_add(&completion->offers, "", part_names[i], "");
    follow_synopsis(completion, false);
    offer_form(completion, form);
}

static void offer_options(struct completion *completion)
{
    option_list options = help_options(completion->command);

    for (size_t i = 0; i < options.count; i++)
        offers_add(&completion->offers, "--", options.items[i].name, options.items[i].help);
    for (size_t i = 0; i < OPTIONS; i++)
        if (option_table[i].group & GROUP_ANY)
            offers_add(&completion->offers, "--", option_table[i].name, option_table[i].help);
    free(options.items);
}

enum verdict complete_run(char *const *words, size_t count, struct error *err)
{
    struct completion completion = { .offers = offers_begin(words, count) };
    struct offers *offers = &completion.offers;
    const word_list *arguments = &completion.call.arguments;
    struct buffer name = { 0 }, answer = { 0 };
    const char *owner = offers_owner(offers, &name);
    struct error ignored;

    /* It stops at a fault, such as the value that is still missing, with all that came before. */
    options_parse(offers->before.items, offers->before.count, &completion.call, &ignored);

    const struct command *named = arguments->count ? command_find(arguments->items[0]) : NULL;
    const char *form = options_form(named ? named->name : "", owner);

    completion.command = named ? named : &console_command;
    if (!named && arguments->count)
        completion.source = arguments->items[0];
    if (offers_want_option(offers))
        offer_options(&completion);
    else if (form)
        offer_value(&completion, owner, form);
    else if (named || (arguments->count == 0 && *offers->typed))
        follow_synopsis(&completion, true);
    if (arguments->count == 0 && !form)
        offer_commands(offers);
    invocation_free(&completion.call);
    buffer_free(&name);
    offers_end(offers, &answer);
    return command_print(&answer, err);
}
