#include "pdu/console/prompt.h"

#include <stdio.h>
#include <string.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "base/text.h"

#include "pdu/os/folders.h"

enum { HISTORY_LINES = 500 };

static const struct desk *desk;
static struct screen *screen;
static struct buffer input; /* the bytes of the present key */
static char *entered;
static bool finished, started;
static word_list matches;

static int next_byte(FILE *unused)
{
    int byte = input.size > 0 ? input.bytes[0] : PRESS_CONTROL('g');

    (void)unused;
    buffer_drop(&input, input.size > 0);
    return byte;
}

static int has_input(void)
{
    return input.size > 0;
}

static void redisplay(void)
{
    screen->prompt = rl_display_prompt ? rl_display_prompt : ":";
    screen->prompt_text = rl_line_buffer;
    screen->prompt_cursor = (size_t)MIN(rl_point, rl_end);
}

static void show_matches(char **found, int count, int longest)
{
    struct buffer list = { 0 };

    (void)longest;
    for (int i = 1; i <= count && list.size < sizeof screen->message.text; i++)
        buffer_printf(&list, "%s  ", found[i]);
    screen_say(screen, ROLE_DIM, "%s", buffer_text(&list));
    buffer_free(&list);
}

static char *next_match(const char *text, int index)
{
    (void)text;
    return (size_t)index < matches.count ? memory_text(matches.items[index]) : NULL;
}

static char **complete(const char *text, int start, int end)
{
    char *before = memory_slice(rl_line_buffer, (size_t)start);

    (void)end;
    rl_attempted_completion_over = 1; /* never file names */
    words_free(&matches);
    orders_complete(desk, before, text, &matches);
    free(before);
    return rl_completion_matches(text, next_match);
}

static void take_line(char *line)
{
    entered = line;
    finished = true;
}

static char *history_path(bool to_write)
{
    return screen->station->restricted ? NULL : folders_state_file("history", to_write);
}

void prompt_init(struct desk *new_desk)
{
    desk = new_desk;
    screen = new_desk->screen;
}

static void start_readline(void)
{
    static char breaks[] = " \t!&|^(){},<>='\"";
    char *path = history_path(false);

    started = true;
    rl_readline_name = "pdu";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_instream = rl_outstream = fopen("/dev/null", "r+e");
    rl_getc_function = next_byte;
    rl_input_available_hook = has_input;
    rl_redisplay_function = redisplay;
    rl_completion_display_matches_hook = show_matches;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = breaks;
    rl_initialize();
    /* Arrow keys come as their Emacs twins, and Esc closes the prompt. */
    rl_variable_bind("editing-mode", "emacs");
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_variable_bind("bell-style", "none");
    stifle_history(HISTORY_LINES);
    if (path)
        read_history(path);
    free(path);
}

void prompt_open(void)
{
    if (!started)
        start_readline();
    finished = false;
    entered = NULL;
    rl_callback_handler_install(":", take_line);
    redisplay();
}

static void close_prompt(void)
{
    rl_free_line_state();
    rl_callback_sigcleanup();
    rl_callback_handler_remove();
    screen->prompt = NULL;
}

void prompt_finish(void)
{
    char *path = started ? history_path(true) : NULL;

    if (screen && screen->prompt)
        close_prompt();
    if (path)
        write_history(path);
    free(path);
    buffer_free(&input);
    words_free(&matches);
}

static uint32_t emacs_key(uint32_t key)
{
    static const struct {
        uint32_t key, letter;
    } twins[] = { { PRESS_UP, 'p' },    { PRESS_DOWN, 'n' }, { PRESS_LEFT, 'b' },
                  { PRESS_RIGHT, 'f' }, { PRESS_HOME, 'a' }, { PRESS_END, 'e' },
                  { PRESS_DELETE, 'd' } };

    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (twins[i].key == key)
            return PRESS_CONTROL(twins[i].letter);
    return key < PRESS_UP ? key : PRESS_CONTROL('g');
}

/* Keys that wait for a second one: readline's callback interface can crash when that is aborted. */
static bool is_prefix(uint32_t key)
{
    return key == PRESS_CONTROL('x') || key == PRESS_CONTROL('v') || key == PRESS_CONTROL('q') ||
           key == PRESS_CONTROL(']');
}

char *prompt_press(uint32_t key)
{
    if (is_prefix(key))
        return NULL;
    *screen->message.text = '\0';
    finished = key == PRESS_ESCAPE ||
               (key == PRESS_BACKSPACE && rl_end == 0 && !RL_ISSTATE(RL_STATE_ISEARCH));
    input.size = 0;
    text_add(&input, emacs_key(key));
    while (!finished && input.size > 0)
        rl_callback_read_char();
    if (!finished) {
        redisplay();
        return NULL;
    }
    close_prompt();
    if (entered && *text_trim(entered))
        add_history(entered);
    return entered;
}
