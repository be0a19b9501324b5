#include "pdu/console/theme.h"

#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "frames/screen.h"
#include "pdu/os/folders.h"
#include "pdu/os/output_file.h"

enum { OWN = -1, BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { BOLD = STYLE_BOLD, REVERSE = STYLE_REVERSE };

/* Middle tones, so that the default theme reads on a light background too. */
static const struct {
    struct look rich, basic;
    unsigned plain;
    unsigned glow; /* on a tube: 0 faint, 1 normal, 2 bright */
} looks[ROLES] = {
    [ROLE_TEXT] = { { OWN, OWN, 0 }, { OWN, OWN, 0 }, 0, 1 },
    [ROLE_DIM] = { { 245, OWN, 0 }, { OWN, OWN, STYLE_DIM }, STYLE_DIM, 0 },
    [ROLE_HEADING] = { { 75, OWN, BOLD }, { CYAN, OWN, BOLD }, BOLD, 2 },
    [ROLE_VALUE] = { { OWN, OWN, BOLD }, { OWN, OWN, BOLD }, BOLD, 2 },
    [ROLE_AXIS] = { { 240, OWN, 0 }, { OWN, OWN, STYLE_DIM }, STYLE_DIM, 0 },
    [ROLE_BAR] = { { 36, OWN, 0 }, { GREEN, OWN, 0 }, 0, 1 },
    [ROLE_BAR_OTHER] = { { 30, OWN, 0 }, { CYAN, OWN, 0 }, 0, 0 },
    [ROLE_BAR_WARM] = { { 179, OWN, 0 }, { YELLOW, OWN, 0 }, 0, 1 },
    [ROLE_BAR_HOT] = { { 167, OWN, 0 }, { RED, OWN, 0 }, 0, 2 },
    [ROLE_PEAK] = { { 73, OWN, 0 }, { CYAN, OWN, 0 }, 0, 0 },
    [ROLE_SELECTED] = { { 16, 75, 0 }, { BLACK, CYAN, 0 }, REVERSE, 2 },
    [ROLE_FIELD] = { { 254, 236, 0 }, { OWN, OWN, STYLE_UNDERLINE }, STYLE_UNDERLINE, 2 },
    [ROLE_FIELD_EMPTY] = { { 244, 236, 0 },
                           { OWN, OWN, STYLE_UNDERLINE | STYLE_DIM },
                           STYLE_UNDERLINE | STYLE_DIM,
                           0 },
    [ROLE_BANNER] = { { 252, 24, 0 }, { WHITE, BLUE, 0 }, REVERSE, 1 },
    [ROLE_BANNER_STRONG] = { { 231, 24, BOLD }, { WHITE, BLUE, BOLD }, REVERSE, 1 },
    [ROLE_BADGE] = { { 16, 179, BOLD }, { BLACK, YELLOW, 0 }, BOLD, 2 },
    [ROLE_BADGE_GOOD] = { { 16, 36, BOLD }, { BLACK, GREEN, 0 }, REVERSE, 2 },
    [ROLE_BADGE_BAD] = { { 231, 160, BOLD }, { WHITE, RED, BOLD }, BOLD, 2 },
    [ROLE_KEY] = { { 75, OWN, BOLD }, { CYAN, OWN, BOLD }, BOLD, 2 },
    [ROLE_GOOD] = { { 36, OWN, BOLD }, { GREEN, OWN, BOLD }, BOLD, 2 },
    [ROLE_WARNING] = { { 172, OWN, 0 }, { YELLOW, OWN, 0 }, BOLD, 2 },
    [ROLE_ERROR] = { { 203, OWN, BOLD }, { RED, OWN, BOLD }, BOLD, 2 },
    [ROLE_LINK] = { { 75, OWN, STYLE_UNDERLINE },
                    { CYAN, OWN, STYLE_UNDERLINE },
                    STYLE_UNDERLINE,
                    2 },
    [ROLE_TRACE] = { { 42, OWN, 0 }, { GREEN, OWN, 0 }, 0, 2 },
    [ROLE_TRACE_OTHER] = { { 38, OWN, 0 }, { CYAN, OWN, 0 }, 0, 1 },
    [ROLE_TRANSFER] = { { 231, 60, 0 }, { WHITE, BLUE, 0 }, REVERSE, 1 },
};

struct look theme_look(const char *theme, enum role role, int colours)
{
    static const short tubes[2][3] = { { 28, 40, 83 }, { 130, 214, 221 } };
    bool amber = theme && strcmp(theme, "amber") == 0;
    unsigned style = looks[role].plain;

    if (colours < 8)
        return (struct look){ OWN, OWN, style };
    if (!amber && !(theme && strcmp(theme, "green") == 0))
        return colours >= 256 ? looks[role].rich : looks[role].basic;
    if (colours < 256)
        return (struct look){ amber ? YELLOW : GREEN, BLACK, style };
    return (struct look){ tubes[amber][looks[role].glow], 16, style & ~(unsigned)STYLE_DIM };
}

char *theme_recall(void)
{
    char *path = folders_state_file("theme", false);
    char *text = path ? lines_read_file(path, &(struct error){ 0 }) : NULL;
    char *theme = text && text_is_one_of(text_trim(text), SCREEN_THEMES)
                      ? memory_text(text_trim(text))
                      : NULL;

    free(path);
    free(text);
    return theme;
}

/* Failing costs only a colour at the next start, so it is not reported. */
void theme_remember(const char *theme)
{
    char *path = folders_state_file("theme", true);
    char *line = memory_format("%s\n", theme);

    if (path)
        output_file_put(path, line, false, &(struct error){ 0 });
    free(line);
    free(path);
}
