/* Frame 11: builds a signal from others, and checks and previews it at every key. */
#include <string.h>

#include "frames/frames.h"

enum {
    FIELD_NAME,
    FIELD_KIND,
    FIELD_EXPRESSION,
    FIELD_INPUT,                  /* the first of four */
    FIELD_STEP = FIELD_INPUT + 4, /* the first of five */
    FIELD_WITHIN = FIELD_STEP + 5,
    FIELD_TABLE,
    FIELDS,
    TABLE_X = 42,
};

#define INPUT_HELP "A signal or an expression. Tab completes names. Inputs left empty are not used."
#define STEP_HELP "A signal that must rise after the one before. Steps left empty are not used."

static const struct form_field fields[FIELDS] = {
    { FIELD_NAME, "Name", "What to call it: a letter first, then letters, digits and _ . / # $",
      .empty = "needed to save it" },
    { FIELD_KIND, "Built from",
      "An expression, a truth table of up to four inputs, or a sequence of rises.",
      .choices = "expression|table|sequence" },
    { FIELD_EXPRESSION, "Expression",
      "! & ^ | and ( );  words {A,B,C} and A[7:0];  comparisons == != < >;  filter(A, 50ns), "
      "latch(A, B), divide(A, N), burst(A, N, TIME), seq(A, B), encode(A, B).  Tab completes "
      "names.",
      .empty = "such as !RD & CS" },
    { FIELD_INPUT, "Input A", INPUT_HELP, .empty = "" },
    { FIELD_INPUT + 1, "Input B", INPUT_HELP, .empty = "" },
    { FIELD_INPUT + 2, "Input C", INPUT_HELP, .empty = "" },
    { FIELD_INPUT + 3, "Input D", INPUT_HELP, .empty = "" },
    { FIELD_STEP, "First", "The signal whose rise begins the sequence.", .empty = "" },
    { FIELD_STEP + 1, "then", STEP_HELP, .empty = "" },
    { FIELD_STEP + 2, "then", STEP_HELP, .empty = "" },
    { FIELD_STEP + 3, "then", STEP_HELP, .empty = "" },
    { FIELD_STEP + 4, "then", STEP_HELP, .empty = "" },
    { FIELD_WITHIN, "Within", "The longest that the whole sequence may take, such as 5ms.",
      .empty = "any time" },
    { FIELD_TABLE, "Table",
      "Left and Right choose a column of the table, and Space switches its output.",
      .empty = "at the right" },
};

void draft_clear(struct panel_draft *draft)
{
    for (size_t i = 0; i < COUNT_OF(draft->texts); i++)
        free(draft->texts[i]);
    free(draft->expression);
    free(draft->saved_as);
    *draft = (struct panel_draft){ 0 };
}

static const char *text_of(const struct panel_draft *draft, int id)
{
    return draft->texts[id] ? draft->texts[id] : "";
}

static bool is_built_from(const struct panel_draft *draft, const char *kind)
{
    return strcmp(draft->texts[FIELD_KIND] ? draft->texts[FIELD_KIND] : "expression", kind) == 0;
}

static size_t count_inputs(const struct panel_draft *draft)
{
    size_t count = 0;

    for (int id = FIELD_INPUT; id < FIELD_STEP; id++)
        count += *text_of(draft, id) != '\0';
    return count;
}

/* A probe's odd name needs quotes once it stands inside an expression. */
static void add_operand(struct buffer *out, const struct scope *scope, const char *before,
                        const char *text)
{
    char *quoted = scope_has_name(scope, text) ? expression_quote(text) : memory_text(text);

    if (*text)
        buffer_printf(out, "%s%s", before, quoted);
    free(quoted);
}

/* With fewer than four inputs the table repeats, so it ignores the inputs that fill up. */
static void add_table(struct buffer *out, const struct panel_draft *draft,
                      const struct scope *scope)
{
    size_t count = count_inputs(draft);
    unsigned table = 0;
    int first = FIELD_INPUT;

    for (unsigned i = 0; i < 16; i++)
        table |= ((unsigned)draft->table >> (i & low_bits(count)) & 1) << i;
    buffer_printf(out, "lut(0x%04x", table);
    while (!*text_of(draft, first))
        first++;
    for (size_t i = count; i < 4; i++)
        add_operand(out, scope, ", ", text_of(draft, first));
    for (int id = FIELD_INPUT; id < FIELD_STEP; id++)
        add_operand(out, scope, ", ", text_of(draft, id));
    buffer_add_text(out, ")");
}

static char *build_expression(const struct panel_draft *draft, const struct scope *scope)
{
    struct buffer out = { 0 };

    if (is_built_from(draft, "expression"))
        add_operand(&out, scope, "", text_of(draft, FIELD_EXPRESSION));
    if (is_built_from(draft, "table") && count_inputs(draft) > 0)
        add_table(&out, draft, scope);
    for (int id = FIELD_STEP; is_built_from(draft, "sequence") && id < FIELD_WITHIN; id++)
        add_operand(&out, scope, out.size ? ", " : "seq(", text_of(draft, id));
    if (is_built_from(draft, "sequence") && out.size > 0)
        buffer_printf(&out, "%s%s)", *text_of(draft, FIELD_WITHIN) ? ", within: " : "",
                      text_of(draft, FIELD_WITHIN));
    return buffer_text(&out);
}

static bool is_listed(const word_list *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

static bool wish_for_name(const struct term *term, void *context)
{
    struct screen *screen = context;
    char *base = expression_quote(term->text);
    char *name = term->kind == TERM_NAME ? memory_text(term->text)
                 : term->left == term->right
                     ? memory_format("%s[%" PRId32 "]", base, term->left)
                     : memory_format("%s[%" PRId32 ":%" PRId32 "]", base, term->left, term->right);

    if (!is_listed(&screen->wish, name))
        words_add(&screen->wish, name);
    free(name);
    free(base);
    return screen->wish.count < 16;
}

static void check(struct screen *screen)
{
    struct panel_draft *draft = &screen->draft;
    const struct scope *scope = &screen->station->scope;

    free(draft->expression);
    draft->expression = build_expression(draft, scope);
    *draft->verdict.text = '\0';
    draft->ok =
        *draft->expression && scope_check(scope, draft->expression, false, NULL, &draft->verdict);
    if (!draft->ok)
        return;

    struct term *term = expression_parse(draft->expression, &draft->verdict);

    draft->ok = term != NULL;
    words_free(&screen->wish);
    words_add(&screen->wish, draft->expression);
    if (term)
        term_visit_names(term, wish_for_name, screen);
    term_free(term);
}

static void load(struct screen *screen)
{
    const struct panel_draft *draft = &screen->draft;

    for (int id = 0; id < FIELDS; id++) {
        const char *kind = id == FIELD_EXPRESSION                 ? "expression"
                           : id < FIELD_STEP || id == FIELD_TABLE ? "table"
                                                                  : "sequence";

        if (id <= FIELD_KIND || is_built_from(draft, kind))
            form_add(&screen->form, fields[id], draft->texts[id]);
    }
    check(screen);
}

void panel_frame_open(struct screen *screen, const struct definition *definition)
{
    draft_clear(&screen->draft);
    if (definition) {
        screen->draft.texts[FIELD_NAME] = memory_text(definition->name);
        screen->draft.texts[FIELD_EXPRESSION] = memory_text(definition->expression);
        screen->draft.saved_as = memory_text(definition->name);
    }
    screen_show(screen, FRAME_PANEL);
    screen->form.selected = definition ? FIELD_EXPRESSION : FIELD_NAME;
}

static bool check_field(const struct screen *screen, const struct form_field *field,
                        struct error *err)
{
    const struct scope *scope = &screen->station->scope;
    struct ratio ticks;

    if (!*field->text || field->id == FIELD_KIND)
        return true;
    if (field->id == FIELD_NAME)
        return library_check_name(field->text, err);
    if (field->id == FIELD_WITHIN)
        return timebase_parse(&scope->timebase, field->text, &ticks, err);
    return scope_check(scope, field->text, field->id != FIELD_EXPRESSION, NULL, err);
}

static void typed(struct screen *screen, bool done)
{
    struct form_field *field = form_selected(&screen->form);
    struct error err;

    free(screen->draft.texts[field->id]);
    screen->draft.texts[field->id] = memory_text(done ? field->text : typing_text(&screen->typing));
    form_field_mark(field, !done || check_field(screen, field, &err) ? NULL : &err);
    if (field->id == FIELD_KIND)
        screen_reload(screen);
    else
        check(screen);
}

static void save(struct screen *screen)
{
    const struct panel_draft *draft = &screen->draft;
    const char *name = text_of(draft, FIELD_NAME);

    if (!*name || !draft->ok)
        screen_say(screen, ROLE_WARNING,
                   *name ? "Only a valid signal can be saved." : "Give it a name first.");
    else
        screen_order(screen,
                     draft->saved_as && strcmp(name, draft->saved_as) == 0 ? "redefine" : "define",
                     name, draft->expression, NULL);
    screen->field_ordered = true;
}

static void obeyed(struct screen *screen, const struct error *err)
{
    struct panel_draft *draft = &screen->draft;

    if (screen->field_ordered && !err) {
        free(draft->saved_as);
        draft->saved_as = memory_text(draft->texts[FIELD_NAME]);
    }
}

static bool act(struct screen *screen, enum action action)
{
    struct panel_draft *draft = &screen->draft;
    bool on_table = form_selected(&screen->form)->id == FIELD_TABLE;

    if (action == ACTION_SAVE) {
        save(screen);
    } else if (action == ACTION_ADD) {
        panel_frame_open(screen, NULL);
    } else if (on_table && (action == ACTION_LEFT || action == ACTION_RIGHT)) {
        action_moves(action, &draft->column, UINT64_C(1) << count_inputs(draft), 1);
    } else if (on_table && (action == ACTION_CHOOSE || action == ACTION_TOGGLE)) {
        draft->table ^= (uint16_t)(1U << (draft->column & low_bits(count_inputs(draft))));
        check(screen);
    } else {
        return screen_act_on_form(screen, action);
    }
    return true;
}

static void draw_table(struct area area, const struct panel_draft *draft, bool focused)
{
    size_t count = count_inputs(draft);
    size_t bit = count;

    for (int y = 0; y < 4; y++) {
        bool used = *text_of(draft, FIELD_INPUT + y) != '\0';

        bit -= used;
        area_put(area, 2, y, (uint32_t)('A' + y), ROLE_DIM);
        for (unsigned column = 0; used && column < 1U << count; column++)
            area_put(area, 4 + 2 * (int)column, y, '0' + (column >> bit & 1),
                     column >> bit & 1 ? ROLE_TEXT : ROLE_DIM);
    }
    area_text(area, 0, 4, ROLE_HEADING, "out");
    for (unsigned column = 0; count > 0 && column < 1U << count; column++) {
        unsigned high = (unsigned)draft->table >> column & 1;

        area_put(area, 4 + 2 * (int)column, 4, '0' + high,
                 focused && column == (draft->column & low_bits(count)) ? ROLE_SELECTED
                 : high                                                 ? ROLE_GOOD
                                                                        : ROLE_VALUE);
    }
}

static void draw_previews(struct area area, const struct screen *screen)
{
    const char *name = text_of(&screen->draft, FIELD_NAME);
    int width = 12;

    for (size_t i = 1; i < screen->wish.count; i++)
        width = CLAMP(text_width(screen->wish.items[i]), width, area.width / 3);
    preview_draw_headings(area_part(area_take_top(&area, 1), width + 4, 0, area.width, 1),
                          screen->station);
    for (size_t i = 0; i < screen->wish.count; i++) {
        struct area row = area_take_top(&area, 1);

        area_text_tail(row, 2, 0, width, i == 0 ? ROLE_HEADING : ROLE_TEXT,
                       i > 0   ? screen->wish.items[i]
                       : *name ? name
                               : "the result");
        preview_draw(area_part(row, width + 4, 0, row.width, 1), screen->station,
                     screen->wish.items[i]);
    }
}

static void render(struct screen *screen, struct area area)
{
    const struct panel_draft *draft = &screen->draft;
    const struct form_field *selected = form_selected(&screen->form);
    bool table = is_built_from(draft, "table");

    area_text(area_take_top(&area, 1), 1, 0, ROLE_HEADING, "Build a signal from others");

    struct area form = area_take_top(&area, (int)screen->form.count + 1);

    form_draw(form, &screen->form, true, screen_form_typing(screen));
    if (table) {
        struct area box =
            area_part(form, form.width - SCREEN_WIDTH_MIN + TABLE_X, 2, form.width, 5);

        area_fill(box, ' ', ROLE_TEXT);
        draw_table(area_part(box, 1, 0, box.width, box.height), draft, selected->id == FIELD_TABLE);
    }
    if (selected->id != FIELD_EXPRESSION || !selected->error)
        form_draw_advice(
            area_part(area, 0, 0, area.width, table || is_built_from(draft, "sequence") ? 2 : 3),
            &screen->form);
    area_take_top(&area, screen->form.count > 3 ? 2 : 4);

    struct area verdict =
        area_part(area_take_top(&area, 3), 2, 0, area.width - 3, draft->ok ? 2 : 3);

    if (draft->ok)
        area_paragraph(area_part(verdict, area_text(verdict, 0, 0, ROLE_GOOD, "Valid:") + 1, 0,
                                 verdict.width, 2),
                       0, ROLE_VALUE, draft->expression);
    else
        area_paragraph(verdict, 0, screen->asking ? ROLE_WARNING : ROLE_ERROR, draft->verdict.text);
    if (draft->ok)
        draw_previews(area, screen);
}

const struct frame_class panel_frame = {
    "panel",
    "Panel",
    "Builds a new signal from others. It can be an expression, a truth table of up to four inputs, "
    "or a sequence, which pulses when its steps have risen in order. It is checked and measured "
    "while you type, beside its inputs. Saved, it works in every display and command.",
    (const struct binding[]){
        BIND_UP_DOWN(NULL, "choose a field"),
        { { PRESS_ENTER, ' ' }, ACTION_CHOOSE, "Enter", "change", "type or switch; also Space" },
        BIND_LEFT_RIGHT(NULL, "a column of the truth table"),
        { { 'w' }, ACTION_SAVE, "w", "save", "write it to the library" },
        { { 'a' }, ACTION_ADD, "a", "new", "begin a new signal" },
        BIND_END },
    render,
    act,
    load,
    typed,
    obeyed,
    .role = FRAME_WIRES,
};
