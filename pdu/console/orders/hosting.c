#include "pdu/console/orders/hosting.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/transcript.h"

/* Ends the program and the statements, with their finally blocks. */
static void end_all(struct desk *desk)
{
    program_instance_end(&desk->program);
    program_instance_end(&desk->prompt);
}

static void leave(struct session *session)
{
    end_all((struct desk *)(void *)((char *)session - offsetof(struct desk, session)));
}

static bool open_instance(struct desk *desk, struct program_instance *instance, struct error *err)
{
    desk->session.leaving = leave;
    return program_instance_open(desk, instance, err);
}

bool hosting_run(struct desk *desk, char *const *arguments, size_t count, struct error *err)
{
    struct program_instance *instance = &desk->program;
    struct worksheet *sheet = &desk->screen->worksheet;
    struct program_run *run = &desk->session.station.program;

    if (sheet->editor.typing.text.size == 0)
        return FAIL(err, "there is no program yet; in frame 16, Enter types one and o opens one");
    program_instance_end(instance);
    if (!open_instance(desk, instance, err))
        return false;
    transcript_drop(run, run->output.count);
    sheet->scrolled = sheet->faulty_line = 0;
    for (size_t i = 0; i < count; i++)
        words_add(&instance->arguments, arguments[i]);
    instance->text = memory_text(typing_text(&sheet->editor.typing));
    if (program_instance_enter(instance, sheet->path ? sheet->path : "program", instance->text,
                               err))
        return true;
    program_instance_close(instance);
    return false;
}

bool hosting_stop(struct desk *desk, struct error *err)
{
    if (desk->program.runtime) {
        desk->program.stopping = true;
        desk->program.asks = false;
        runtime_end(desk->program.runtime);
    } else if (desk->prompt.runtime) {
        program_instance_end(&desk->prompt);
        screen_say(desk->screen, ROLE_GOOD, "The prompt's rules and variables are gone.");
    } else {
        return FAIL(err, "no program is running; in frame 16, g runs one");
    }
    return true;
}

void hosting_complete(const struct desk *desk, const char *start, word_list *out)
{
    runtime_complete(desk->prompt.runtime, start, out);
}

/* Commands come first, and so does a slip in one's name, which gets a command's error. */
bool hosting_wants(const struct desk *desk, const char *line)
{
    const char *start = line + strspn(line, " \t");
    char *word = memory_slice(start, strcspn(start, " \t"));
    const char *rest = orders_rest(line, 1);
    struct suggestion near = { .typed = word };
    word_list known = { 0 };
    bool language = scope_has_name(&desk->session.station.scope, word) ||
                    word[strspn(word, "abcdefghijklmnopqrstuvwxyz")];
    bool command = !*word || strcmp(word, "q") == 0;

    hosting_complete(desk, word, &known);
    for (size_t i = 0; i < known.count; i++)
        language |= strcmp(known.items[i], word) == 0;
    for (size_t i = 0; i < order_count; i++) {
        command |= strcmp(order_table[i].name, word) == 0;
        suggestion_consider(&near, order_table[i].name);
    }
    words_free(&known);
    free(word);
    return *rest == '=' || (!command && (language || (*rest && !near.best)));
}

static bool is_rule(const char *line)
{
    line += strspn(line, " \t");
    return text_starts_with(line, "on ") || text_starts_with(line, "when ") ||
           text_starts_with(line, "every ");
}

bool hosting_enter(struct desk *desk, const char *line, struct error *err)
{
    struct program_instance *instance = &desk->prompt;

    if (instance->runtime && instance->live == (desk->player != NULL))
        program_instance_end(instance);
    if (!instance->runtime && !open_instance(desk, instance, err))
        return false;
    if (!runtime_status(instance->runtime).idle) {
        runtime_cancel(instance->runtime);
        instance->asks = false;
        notes_say(&instance->notes, "the statement before this one was broken off");
    }

    bool ok = program_instance_enter(instance, "prompt", line, err);

    if (ok && instance->from_top && is_rule(line))
        screen_say(desk->screen, ROLE_WARNING,
                   "The rule fires as the prompt's time moves through the file: type :sleep 10s");
    if (!runtime_status(instance->runtime).info)
        program_instance_close(instance);
    return ok;
}

uint64_t hosting_step(struct desk *desk)
{
    uint64_t program_ns = program_instance_step(&desk->program);
    uint64_t prompt_ns = program_instance_step(&desk->prompt);

    /* On a file the prompt's rules never end; elsewhere they do once they have caught up. */
    desk->session.alerts_may_come =
        (desk->program.runtime && desk->program.live) ||
        (desk->prompt.runtime && desk->prompt.live && !desk->prompt.from_top);
    desk->session.station.program.asks = desk->program.asks || desk->prompt.asks;
    return MIN(program_ns, prompt_ns);
}

bool hosting_is_busy(const struct desk *desk)
{
    return desk->program.runtime ||
           (desk->prompt.runtime && !runtime_status(desk->prompt.runtime).idle);
}

void hosting_free(struct desk *desk)
{
    struct program_run *run = &desk->session.station.program;

    end_all(desk);
    transcript_drop(run, run->output.count);
    free(run->output.items);
}
