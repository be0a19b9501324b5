#include "pdu/console/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "frames/grid/keys.h"
#include "pdu/console/theme.h"
#include "pdu/output/messages.h"

enum { ESCAPE_DELAY_MS = 25, SLOW_ESCAPE_DELAY_MS = 100, SLOW_BAUD = 19200 };

static FILE *tty;
static SCREEN *screen;
static attr_t attributes[ROLES];
static bool coloured, plain, slow;
static MEVENT pointer; /* of the last key; without a `bstate` unless that was the mouse's */

void terminal_close(void)
{
    if (!screen)
        return;
    endwin();
    delscreen(screen);
    fclose(tty);
    screen = NULL;
}

/* Not safe in a handler, but the process is ending anyway, and a raw terminal is worse. */
static void restore_and_die(int number)
{
    if (screen)
        endwin(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int numbers[] = { SIGQUIT, SIGILL,  SIGABRT, SIGFPE,  SIGSEGV,
                                   SIGBUS,  SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM };
    struct sigaction action = { .sa_handler = restore_and_die,
                                .sa_flags = (int)(SA_RESETHAND | SA_NODEFER) };
    struct sigaction before;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

bool terminal_open(struct error *err)
{
    const char *name = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");

    tty = isatty(STDOUT_FILENO) ? fopen("/dev/tty", "r+e") : NULL;
    if (!tty)
        return FAIL(err, "the console needs a terminal; for results in a pipe or a file, use a "
                         "command such as \"pdu activity SOURCE\"");
    unsetenv("LINES"); /* with these set, ncurses would not follow the window's size */
    unsetenv("COLUMNS");
    screen = newterm(NULL, tty, tty);
    if (!screen || !tigetstr("cup")) {
        if (!screen)
            fclose(tty);
        terminal_close();
        return FAIL(
            err,
            "the terminal \"%.60s\" cannot show the console; set TERM, such as to xterm or vt100",
            name ? name : "");
    }
    atexit(terminal_close);
    catch_fatal_signals();
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0); /* or a click would wait to see whether it is a double one */
    slow = baudrate() > 0 && baudrate() <= SLOW_BAUD;
    set_escdelay(slow ? SLOW_ESCAPE_DELAY_MS : ESCAPE_DELAY_MS);
    plain = terminal_is_ascii() || text_starts_with(termname(), "vt");
    coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
               use_default_colors() == OK;
    return true;
}

void terminal_lend(void)
{
    if (screen)
        endwin();
}

int terminal_descriptor(void)
{
    return fileno(tty);
}

bool terminal_is_plain(void)
{
    return plain;
}

uint64_t terminal_pause_ns(void)
{
    return slow ? 2 * NS_PER_S : NS_PER_S / 10;
}

void terminal_set_theme(const char *name)
{
    for (enum role role = 0; role < ROLES; role++) {
        struct look look = theme_look(name, role, coloured ? COLORS : 0);

        if (coloured)
            init_pair((short)(role + 1), look.foreground, look.background);
        attributes[role] = (look.style & STYLE_BOLD ? A_BOLD : 0) |
                           (look.style & STYLE_DIM ? A_DIM : 0) |
                           (look.style & STYLE_REVERSE ? A_REVERSE : 0) |
                           (look.style & STYLE_UNDERLINE ? A_UNDERLINE : 0);
    }
    clearok(curscr, TRUE);
}

static uint32_t mouse_key(void)
{
    if (getmouse(&pointer) != OK)
        pointer.bstate = 0;
    pointer.bstate &= BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED;
    return pointer.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
           : pointer.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
           : pointer.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                              : TERMINAL_REDRAW;
}

bool terminal_pointer(int *x, int *y)
{
    *x = pointer.x;
    *y = pointer.y;
    return pointer.bstate != 0;
}

static uint32_t function_key(wint_t code)
{
    static const struct {
        wint_t code;
        uint32_t key;
    } keys[] = {
        { KEY_UP, PRESS_UP },
        { KEY_DOWN, PRESS_DOWN },
        { KEY_LEFT, PRESS_LEFT },
        { KEY_RIGHT, PRESS_RIGHT },
        { KEY_HOME, PRESS_HOME },
        { KEY_END, PRESS_END },
        { KEY_PPAGE, PRESS_PAGE_UP },
        { KEY_NPAGE, PRESS_PAGE_DOWN },
        { KEY_DC, PRESS_DELETE },
        { KEY_BTAB, PRESS_BACK_TAB },
        { KEY_BACKSPACE, PRESS_BACKSPACE },
        { KEY_ENTER, PRESS_ENTER },
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return code == KEY_MOUSE ? mouse_key() : TERMINAL_REDRAW;
}

/* Takes the rest of a key that terminfo does not know, so that it does not act as several. */
static uint32_t after_escape(void)
{
    static const char finals[] = "ABDCHFZ";
    static const uint32_t keys[] = { PRESS_UP,   PRESS_DOWN, PRESS_LEFT,    PRESS_RIGHT,
                                     PRESS_HOME, PRESS_END,  PRESS_BACK_TAB };
    int next = getch();

    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return PRESS_ESCAPE;
    }

    int first = getch();

    for (next = first; next >= ' ' && next < '@';)
        next = getch();
    if (next == '~' && (first == '1' || first == '4'))
        return first == '1' ? PRESS_HOME : PRESS_END;
    return next > 0 && next < 0x80 && strchr(finals, next) ? keys[strchr(finals, next) - finals]
                                                           : TERMINAL_REDRAW;
}

uint32_t terminal_key(void)
{
    wint_t code = 0;
    int kind = get_wch(&code);

    pointer.bstate = 0;
    if (kind != OK)
        return kind == KEY_CODE_YES ? function_key(code) : 0;
    if (code == PRESS_CONTROL('l'))
        clearok(curscr, TRUE);
    if (code == PRESS_CONTROL('l') || code == 0)
        return TERMINAL_REDRAW;
    return code == PRESS_ESCAPE ? after_escape()
           : code == '\r'       ? PRESS_ENTER
           : code == '\b'       ? PRESS_BACKSPACE
                                : code;
}

struct grid terminal_grid(void)
{
    return grid_new(COLS, LINES);
}

void terminal_show(const struct grid *grid)
{
    const struct cell *cell = grid->cells;

    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++, cell++) {
            wchar_t glyph[2] = { plain ? cell_ascii(cell) : (wchar_t)cell->glyph, 0 };
            cchar_t drawn;

            if (*glyph && setcchar(&drawn, glyph, attributes[cell->role],
                                   (short)(coloured ? cell->role + 1 : 0), NULL) == OK)
                mvadd_wch(y, x, &drawn);
        }
    }
    curs_set(grid->cursor_x >= 0);
    move(grid->cursor_x >= 0 ? grid->cursor_y : grid->height - 1, MAX(grid->cursor_x, 0));
    refresh();
}
