#include "pdu/console/orders/hosting.h"

#include <string.h>

#include "base/text.h"
#include "pdu/console/orders/program_instance.h"
#include "pdu/console/orders/transcript.h"

struct hosting {
    struct program_instance program, prompt;
};

/* Ends the program and the statements, with their finally blocks. */
static void send_all_away(struct desk *desk)
{
    if (!desk->hosting)
        return;
    program_instance_send_away(&desk->hosting->program);
    program_instance_send_away(&desk->hosting->prompt);
}

static void leave(struct session *session)
{
    send_all_away((struct desk *)(void *)((char *)session - offsetof(struct desk, session)));
}

static struct hosting *hosting_of(struct desk *desk)
{
    desk->session.leaving = leave;
    if (!desk->hosting)
        desk->hosting = NEW(struct hosting);
    return desk->hosting;
}

bool hosting_run(struct desk *desk, char *const *arguments, size_t count, struct error *err)
{
    struct program_instance *instance = &hosting_of(desk)->program;
    struct worksheet *sheet = &desk->screen->worksheet;
    struct program_run *run = &desk->session.station.program;

    if (sheet->editor.typing.text.size == 0)
        return FAIL(err, "there is no program yet; in frame 16, Enter types one and o opens one");
    program_instance_send_away(instance);
    if (!program_instance_invite(desk, instance, false, err))
        return false;
    transcript_drop(run, run->output.count);
    sheet->scrolled = sheet->faulty_line = 0;
    for (size_t i = 0; i < count; i++)
        words_add(&instance->arguments, arguments[i]);
    instance->text = memory_text(typing_text(&sheet->editor.typing));
    if (program_instance_enter(instance, sheet->path ? sheet->path : "program", instance->text,
                               err))
        return true;
    program_instance_dismiss(instance);
    return false;
}

bool hosting_stop(struct desk *desk, struct error *err)
{
    struct hosting *hosting = hosting_of(desk);

    if (hosting->program.runtime) {
        hosting->program.stopping = true;
        hosting->program.asks = false;
        runtime_end(hosting->program.runtime);
    } else if (hosting->prompt.runtime) {
        program_instance_send_away(&hosting->prompt);
        screen_say(desk->screen, ROLE_GOOD, "The prompt's rules and variables are gone.");
    } else {
        return FAIL(err, "no program is running; in frame 16, g runs one");
    }
    return true;
}

bool hosting_answer(struct desk *desk, const char *line, struct error *err)
{
    struct hosting *hosting = hosting_of(desk);
    struct program_instance *instance =
        hosting->program.asks ? &hosting->program : &hosting->prompt;

    if (!instance->asks)
        return FAIL(err, "no program is waiting for an answer");
    free(instance->answer);
    instance->answer = memory_text(line);
    transcript_add(desk, ROLE_DIM, line);
    return true;
}

void hosting_complete(const struct desk *desk, const char *start, word_list *out)
{
    runtime_complete(desk->hosting ? desk->hosting->prompt.runtime : NULL, start, out);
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

bool hosting_enter(struct desk *desk, const char *line, struct error *err)
{
    struct program_instance *instance = &hosting_of(desk)->prompt;

    if (instance->runtime && instance->live == (desk->player != NULL))
        program_instance_send_away(instance);
    if (!instance->runtime && !program_instance_invite(desk, instance, true, err))
        return false;
    if (!runtime_status(instance->runtime).idle) {
        runtime_cancel(instance->runtime);
        instance->asks = false;
        notes_say(&instance->notes, "the statement before this one was broken off");
    }

    bool ok = program_instance_enter(instance, "prompt", line, err);

    if (!runtime_status(instance->runtime).info)
        program_instance_dismiss(instance);
    return ok;
}

uint64_t hosting_step(struct desk *desk)
{
    struct hosting *hosting = desk->hosting;

    if (!hosting)
        return UINT64_MAX;

    uint64_t program_ns = program_instance_step(&hosting->program);
    uint64_t prompt_ns = program_instance_step(&hosting->prompt);

    /* On a file the prompt's rules never end; elsewhere they do once they have caught up. */
    desk->session.alerts_may_come =
        (hosting->program.runtime && hosting->program.live) ||
        (hosting->prompt.runtime && hosting->prompt.live && !hosting->prompt.from_top);
    desk->session.station.program.asks = hosting->program.asks || hosting->prompt.asks;
    return MIN(program_ns, prompt_ns);
}

bool hosting_is_busy(const struct desk *desk)
{
    const struct hosting *hosting = desk->hosting;

    return hosting && (hosting->program.runtime ||
                       (hosting->prompt.runtime && !runtime_status(hosting->prompt.runtime).idle));
}

void hosting_free(struct desk *desk)
{
    struct program_run *run = &desk->session.station.program;

    send_all_away(desk);
    transcript_drop(run, run->output.count);
    free(run->output.items);
    free(desk->hosting);
    desk->hosting = NULL;
}
