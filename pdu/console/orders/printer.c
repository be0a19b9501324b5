#include "pdu/console/orders/printer.h"

#include <stdio.h>
#include <sys/wait.h>

#include "frames/wave/wave_pane.h"
#include "pdu/os/output_file.h"

void printer_add_frame(struct screen *screen, bool ascii, struct buffer *out)
{
    const struct reading *reading =
        frame_table[screen->frame]->role == FRAME_SHOWS &&
                !(screen_shows_wave(screen) && screen->wave->table.view.columns > 0)
            ? screen_reading(screen, screen->kind)
            : NULL;

    if (reading) {
        picture_print(screen_model(screen), reading, screen->views[screen->kind], SCREEN_WIDTH_MIN,
                      ascii, out);
    } else {
        struct grid grid = grid_new(screen->width, screen->height + 3);

        screen_draw(screen, &grid);
        grid.height--; /* the key bar */
        grid_print(&grid, ascii, out);
        grid_free(&grid);
    }
    buffer_add_text(out, "\n");
}

static bool print_to_command(const char *command, const char *text, struct error *err)
{
    char *quiet = memory_format("exec >/dev/null 2>&1; %s", command);
    /* The command is the operator's own, and the frame's text only ever its input. */
    FILE *pipe = popen(quiet, "we"); /* NOLINT(cert-env33-c) */
    bool written = pipe && fputs(text, pipe) >= 0 && fflush(pipe) == 0;
    int status = pipe ? pclose(pipe) : -1;

    free(quiet);
    if (status != 0)
        return FAIL(err,
                    "\"%.200s\" ended with status %d; try it in a shell, or choose another in the "
                    "Utility frame",
                    command, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    return written ||
           FAIL(err,
                "\"%.200s\" did not read the frame; choose another command in the Utility frame",
                command);
}

bool printer_print(struct screen *screen, const char *target, bool ascii, struct error *err)
{
    struct buffer text = { 0 };

    printer_add_frame(screen, ascii, &text);

    bool ok = *target == '|' ? print_to_command(target + 1, buffer_text(&text), err)
                             : output_file_put(target, buffer_text(&text), true, err);

    buffer_free(&text);
    return ok;
}
