#include "pdu/console/orders/program_orders.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/lines.h"
#include "pdu/console/orders/hosting.h"
#include "pdu/console/orders/transcript.h"
#include "pdu/console/terminal.h"
#include "pdu/os/folders.h"
#include "pdu/os/output_file.h"

static const char *program_text(const struct desk *desk)
{
    return typing_text(&desk->screen->worksheet.editor.typing);
}

bool desk_load_program(struct desk *desk, const char *path, struct error *err)
{
    char *text = inputs_add(path, INPUT_PROGRAM, NULL, err) ? lines_read_file(path, err) : NULL;

    if (!text)
        return false;
    if (program_frame_is_modified(desk->screen))
        screen_say(desk->screen, ROLE_WARNING,
                   "The program before was not saved; u brings it back.");
    program_frame_replace(desk->screen, text, path);
    free(text);
    return true;
}

ORDER(order_load)
{
    if (!desk_load_program(desk, words->items[1], err))
        return false;
    screen_show(desk->screen, FRAME_PROGRAM);
    return true;
}

ORDER(order_run)
{
    size_t first = 1;

    if (words->count > 1 && strcmp(words->items[first++], "--") != 0) {
        if (desk->session.station.restricted)
            return FAIL(err,
                        "a terminal that was started with --restricted opens no file; type the "
                        "program in frame 16");
        if (!desk_load_program(desk, words->items[1], err))
            return false;
        first += words->count > 2 && strcmp(words->items[2], "--") == 0;
    }
    return hosting_run(desk, words->items + first, words->count - first, err);
}

ORDER(order_stop)
{
    return hosting_stop(desk, err);
}

ORDER(order_answer)
{
    struct program_instance *instance = desk->program.asks ? &desk->program : &desk->prompt;

    if (!instance->asks)
        return FAIL(err, "no program is waiting for an answer");
    free(instance->answer);
    instance->answer = memory_text(words->count == 2 ? words->items[1] : orders_rest(line, 1));
    transcript_add(desk, ROLE_DIM, instance->answer);
    return true;
}

/* Only what was loaded from a file, as it still is, is replaced without a word. */
static bool may_replace(const struct worksheet *sheet, const char *path)
{
    char *text = lines_read_file(path, &(struct error){ 0 });
    bool same =
        text && sheet->path && strcmp(sheet->path, path) == 0 && strcmp(text, sheet->saved) == 0;

    free(text);
    return same || access(path, F_OK) != 0;
}

ORDER(order_save)
{
    struct worksheet *sheet = &desk->screen->worksheet;
    const char *given = words->count > 1 ? words->items[1] : sheet->path;
    bool force = words->count > 2 && strcmp(words->items[2], "--force") == 0;

    if (!given || (words->count > 2 && !force))
        return FAIL(err, "write: save FILE [--force]");
    if (!force && !may_replace(sheet, given))
        return FAIL(err,
                    "%.200s holds something else; choose another name, or type :save FILE --force",
                    given);
    if (!output_file_save(given, program_text(desk), INPUT_PROGRAM, err) ||
        !inputs_add(given, INPUT_PROGRAM, NULL, err))
        return false;

    char *path = memory_text(given);

    free(sheet->path);
    free(sheet->saved);
    sheet->path = path;
    sheet->saved = memory_text(program_text(desk));
    screen_say(desk->screen, ROLE_GOOD, "Saved %s.", path);
    return true;
}

/* Writes the program to a new file of the user's own, and returns its path; or NULL. */
static char *write_scratch(const struct desk *desk, const char *pattern, struct error *err)
{
    char *path = folders_state_file(pattern, true);
    int fd = path ? mkostemps(path, (int)strlen(".mp"), O_CLOEXEC) : -1;
    size_t size = strlen(program_text(desk));
    bool ok = fd >= 0 && write(fd, program_text(desk), size) == (ssize_t)size;

    if (!ok)
        error_set(err, "cannot write the program to %s: %s; make room, or set HOME",
                  path ? path : "a folder of yours", strerror(errno));
    if (fd >= 0)
        close(fd);
    if (!ok)
        free(path);
    return ok ? path : NULL;
}

/* The editor's name is the operator's own, and may have options. The path stays an argument. */
ORDER(order_edit)
{
    char shell[] = "sh";
    char option[] = "-c";
    char command[] = "exec ${VISUAL:-${EDITOR:-vi}} \"$0\" </dev/tty >/dev/tty 2>&1";
    char *path = desk->editor ? NULL : write_scratch(desk, "editing-XXXXXX.mp", err);

    if (!path)
        return desk->editor && FAIL(err, "the editor is open already");
    terminal_lend();

    int failure = posix_spawnp(&desk->editor, shell, NULL, NULL,
                               (char *[]){ shell, option, command, path, NULL }, environ);

    if (failure) {
        desk->editor = 0;
        unlink(path);
        free(path);
        return FAIL(err, "cannot start the editor: %s", strerror(failure));
    }
    desk->edited_path = path;
    return true;
}

bool desk_await_editor(struct desk *desk)
{
    int status = 0;
    struct error err;

    if (!desk->editor || waitpid(desk->editor, &status, WNOHANG) == 0)
        return desk->editor != 0;

    char *text = lines_read_file(desk->edited_path, &err);

    if (text) {
        program_frame_change(desk->screen, text);
        unlink(desk->edited_path);
    }
    if (!text || status != 0)
        screen_say(desk->screen, ROLE_ERROR, "%s",
                   text ? "The editor has failed; set EDITOR to one that is installed." : err.text);
    free(text);
    free(desk->edited_path);
    desk->editor = 0;
    desk->session.changed = true;
    return false;
}

void desk_rescue_program(struct desk *desk, const struct notes *notes)
{
    struct error err;

    if (!program_frame_is_modified(desk->screen) || desk->session.station.restricted ||
        !*program_text(desk))
        return;

    char *path = write_scratch(desk, "unsaved-XXXXXX.mp", &err);

    notes_say(notes, "%s%s", path ? "the program was not saved, and is kept as " : "",
              path ? path : err.text);
    free(path);
}
