#include "tests/support/window.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Each window has its own socket, since a server that was told to end may take a moment. */
#define TMUX "tmux -u -f /dev/null -S \"$HOME/tmux%u\" "

static unsigned number;

void window_open(int width, int height, const char *command)
{
    char *script = memory_format("trap : INT\n%s\necho \"status $?\"\nexec sleep 300\n", command);

    number++;
    shell_write_text("window.sh", script);
    shell_run(0, TMUX "new-session -d -x %d -y %d 'exec sh window.sh'", number, width, height);
    free(script);
}

int window_close(void **state)
{
    (void)state;
    shell_run(-1, TMUX "kill-server", number);
    return 0;
}

void window_do(const char *arguments)
{
    shell_run(0, TMUX "%s", number, arguments);
}

const char *window_screen(void)
{
    return shell_run(0, TMUX "capture-pane -p", number).out;
}

static void await(const char *text, bool present)
{
    uint64_t deadline_ns = clock_now_ns() + 30 * NS_PER_S;

    for (const char *screen = window_screen(); (strstr(screen, text) != NULL) != present;
         screen = window_screen()) {
        REQUIRE(clock_now_ns() < deadline_ns, "\"%s\" is %s the screen:\n%s", text,
                present ? "not on" : "still on", screen);
        usleep(20000);
    }
}

void window_await(const char *text)
{
    await(text, true);
}

void window_await_absence(const char *text)
{
    await(text, false);
}

void window_press(const char *keys, const char *text)
{
    shell_run(0, TMUX "send-keys %s", number, keys);
    window_await(text);
}
