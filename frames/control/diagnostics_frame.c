/* Frame 15: the self-test, a row for each part of the DCU. */
#include "frames/frames.h"

static bool is_untested(const struct diagnosis *diagnosis)
{
    return diagnosis->next == PART_NONE && diagnosis->findings[PART_LINK] == FINDING_UNTESTED;
}

static void load(struct screen *screen)
{
    if (is_untested(&screen->station->diagnosis))
        screen_order(screen, "diagnose", NULL);
}

static bool act(struct screen *screen, enum action action)
{
    if (action != ACTION_CHOOSE && action != ACTION_INVERT)
        return action_moves(action, &screen->choices.cursor, PARTS - 1, PARTS);
    screen_order(screen, "diagnose", action == ACTION_INVERT ? "--inject" : NULL,
                 part_names[screen->choices.cursor + 1], NULL);
    return true;
}

static void draw_verdict(struct area area, const struct diagnosis *diagnosis)
{
    struct buffer failed = { 0 };

    for (enum part part = PART_LINK; part < PARTS; part++)
        if (diagnosis->findings[part] == FINDING_FAIL)
            buffer_printf(&failed, "%s%s", failed.size ? ", " : "", part_names[part]);
    if (diagnosis->next != PART_NONE || is_untested(diagnosis))
        area_text(area, 0, 0, ROLE_DIM, "Testing…");
    else if (failed.size > 0)
        area_printf(area, 0, 0, ROLE_ERROR, "Faulty: %s.", buffer_text(&failed));
    else
        area_text(area, 0, 0, ROLE_GOOD, "Every unit is sound.");
    if (diagnosis->broken != PART_NONE)
        area_paragraph(area, 1, ROLE_WARNING,
                       "That fault was injected on purpose, on the test's own channel. The "
                       "displays did not feel it. Enter tests again without it.");
    buffer_free(&failed);
}

static void render(struct screen *screen, struct area area)
{
    static const char *const words[] = { " .... ", " PASS ", " FAIL " };
    static const enum role roles[] = { ROLE_DIM, ROLE_GOOD, ROLE_BADGE_BAD };
    const struct diagnosis *diagnosis = &screen->station->diagnosis;
    int step = area.height >= 2 * PARTS + 6 ? 2 : 1;

    area_text(area_take_top(&area, 2), 1, 0, ROLE_HEADING,
              "Self-test: known patterns through the link and each unit of the DCU");
    for (enum part part = PART_LINK; part < PARTS; part++) {
        struct area row = area_take_top(&area, step);
        enum finding finding = diagnosis->findings[part];

        area_spot_row(row, part, screen->choices.cursor + 1, 0);
        area_printf(row, 1, 0, screen->choices.cursor + 1 == part ? ROLE_SELECTED : ROLE_VALUE,
                    " %-9s", part_names[part]);
        area_text(row, 12, 0, roles[finding], words[finding]);
        area_text(row, 19, 0, finding == FINDING_FAIL ? ROLE_ERROR : ROLE_TEXT,
                  diagnosis->details[part]);
    }
    draw_verdict(area_part(area, 2, 1, area.width - 3, area.height), diagnosis);
}

const struct frame_class diagnostics_frame = {
    "diagnostics",
    "Diagnostics",
    "The self-test of the link and the DCU. The test module's pattern goes through each unit, and "
    "the answers are compared with those that the PDU works out for itself. To see that the test "
    "can fail, break a unit on purpose: it must blame that one and no other.",
    (const struct binding[]){
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "test again", "run the test again" },
        BIND_UP_DOWN("unit", "choose a unit"),
        { { 'i' }, ACTION_INVERT, "i", "inject a fault", "break it, and run the test" },
        BIND_END },
    render,
    act,
    load,
    .role = FRAME_CONTROLS,
};
