#include "pdu/diskette/volume/display_table.h"

#include <string.h>

#include "pdu/diskette/volume/name_table.h"
#include "pdu/diskette/volume/schema.h"
#include "signals-lib/results/record_names.h"

void display_table_free(struct display_table *table)
{
    while (table->count > 0)
        plan_free(table->plans[--table->count]);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_display(const struct display *a, const struct display *b)
{
    bool same = a->kind == b->kind && a->signals.count == b->signals.count;

    for (size_t i = 0; same && i < DISPLAY_OPTIONS; i++)
        same = same_text(a->options[i], b->options[i]);
    for (size_t i = 0; same && i < a->signals.count; i++)
        same = same_text(a->signals.items[i], b->signals.items[i]);
    return same;
}

static bool same_column(const struct column *a, const struct column *b)
{
    return a->first == b->first && a->width == b->width && a->word == b->word &&
           a->sensor == b->sensor && same_text(a->name, b->name);
}

bool display_table_continues(const struct plan *a, const struct plan *b)
{
    bool grown = plan_has_lines(a) && a->columns.count < b->columns.count;
    bool same = (grown || a->columns.count == b->columns.count) && a->durations == b->durations &&
                same_display(&a->display, &b->display) &&
                ratio_compare(a->interval, b->interval) == 0;

    for (size_t i = 0; same && i < a->columns.count; i++)
        same = same_column(&a->columns.items[i], &b->columns.items[i]);
    return same && plan_names_agree(a, b);
}

static bool bins_agree(struct ratio a, struct ratio b)
{
    return a.num == 0 || b.num == 0 || ratio_compare(a, b) == 0;
}

size_t display_table_find(const struct display_table *table, const struct plan *plan,
                          struct ratio bin)
{
    size_t place = 0;

    while (place < table->count && !(display_table_continues(table->plans[place], plan) &&
                                     bins_agree(table->bins[place], bin)))
        place++;
    return place;
}

static void adopt(struct display_table *table, struct plan *plan, struct ratio bin)
{
    plan->unit = (uint16_t)table->count;
    table->bins[table->count] = bin;
    table->plans[table->count++] = plan;
}

void display_table_add(struct display_table *table, const struct plan *plan)
{
    struct plan *copy = plan_copy(plan);

    words_free(&copy->display.expectations); /* they belong to the run */
    for (size_t i = 0; i < copy->columns.count; i++)
        column_own_names(&copy->columns.items[i]);
    adopt(table, copy, RATIO(0, 1));
}

bool display_table_grow(struct plan *known, const struct plan *plan)
{
    size_t had = known->columns.count;

    for (size_t i = had; i < plan->columns.count; i++)
        ARRAY_PUSH(known->columns,
                   column_copy(&plan->columns.items[i], plan->columns.items[i].name));
    return known->columns.count > had;
}

static unsigned sort_of(const struct plan *plan, const struct column *column)
{
    return plan->durations ? SCHEMA_TIMER : schema_sort_of(column);
}

static void save_columns(const struct plan *plan, struct db *db)
{
    sqlite3_stmt *insert = db_prepare(
        db,
        "REPLACE INTO columns VALUES (?1, ?2, ?3, ?4, ?5, ?6, checksum(?1, ?2, ?3, ?4, ?5, ?6))");

    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        db_bind(insert, DB_VALUES(DB_NUMBER(plan->unit + 1U), DB_NUMBER(i), DB_TEXT(column->name),
                                  DB_NUMBER(column->first), DB_NUMBER(column->width),
                                  DB_NUMBER(sort_of(plan, column))));
        db_step(db, insert);
    }
    sqlite.sqlite3_finalize(insert);
}

void display_table_save(const struct display_table *table, size_t place, struct db *db)
{
    const struct plan *plan = table->plans[place];
    char *words = display_text(&plan->display);

    db_run(db,
           "REPLACE INTO displays VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
           " checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))",
           DB_VALUES(DB_NUMBER(place + 1), DB_TEXT(words),
                     DB_TEXT(measurements[plan->display.kind]->name), DB_NUMBER(plan->interval.num),
                     DB_NUMBER(plan->interval.den), DB_NUMBER(table->bins[place].num),
                     DB_NUMBER(table->bins[place].den), DB_NUMBER(plan->columns.count)));
    save_columns(plan, db);
    name_table_save(plan, db);
    free(words);
}

static bool load_columns(struct plan *plan, struct db *db, uint64_t id, uint64_t count)
{
    sqlite3_stmt *row =
        db_prepare(db, "SELECT " SCHEMA_COLUMN " FROM columns WHERE display = ? AND place >= ?"
                       " AND checksum = checksum(" SCHEMA_COLUMN ") ORDER BY place");

    db_bind(row, DB_VALUES(DB_NUMBER(id), DB_NUMBER(plan->columns.count)));
    while (plan->columns.count < count && db_step(db, row) && db_number(row, 0) == id &&
           db_number(row, 1) == plan->columns.count) {
        uint64_t first = db_number(row, 3);
        uint64_t width = db_number(row, 4);

        if (width == 0 || width > plan_widest_column(plan) || first > plan_lines_max(plan) - width)
            break;
        ARRAY_PUSH(plan->columns,
                   { .name = memory_text(db_text(row, 2)), .first = first, .width = width });
        schema_take_sort(&plan->columns.items[plan->columns.count - 1], db_number(row, 5));
        plan->durations = db_number(row, 5) == SCHEMA_TIMER;
        plan->nodes.count = MAX(plan->nodes.count, first + width);
    }
    sqlite.sqlite3_finalize(row);
    /* Only the count of the nodes is known, and this leaves them 0. */
    ARRAY_RESERVE(plan->nodes, plan->nodes.count);
    return count > 0 && plan->columns.count == count;
}

/* No diskette with such a display is appended to, so the volume's format tells. */
static bool is_outdated(const struct plan *plan, struct db *db)
{
    const struct measurement_class *class = measurement_of(plan);

    return class->takes_events && class->takes_events(&plan->display) &&
           db_run(db, "PRAGMA user_version", NULL, 0) < SCHEMA_CYCLE_EVENTS &&
           db_run(db, "SELECT cycles FROM volume", NULL, 0);
}

static bool load_display(struct display_table *table, struct db *db, sqlite3_stmt *row)
{
    struct plan *plan = NEW(struct plan);
    struct ratio bin = { db_number(row, 5), db_number(row, 6) };

    plan->interval = RATIO(db_number(row, 3), db_number(row, 4));
    if (db_number(row, 0) != table->count + 1 || plan->interval.den == 0 || bin.den == 0 ||
        !display_parse(db_text(row, 1), &plan->display, &(struct error){ 0 })) {
        free(plan);
        return false;
    }
    if (!load_columns(plan, db, table->count + 1, db_number(row, 7))) {
        plan_free(plan);
        return false;
    }
    plan->outdated = is_outdated(plan, db);
    adopt(table, plan, bin);
    return true;
}

/* A display that is known may have gained columns since, or in this volume. */
static void load_gains(struct display_table *table, struct db *db)
{
    sqlite3_stmt *row = db_prepare(db, "SELECT " SCHEMA_DISPLAY " FROM displays WHERE id <= ?"
                                       " AND checksum = checksum(" SCHEMA_DISPLAY ")");

    db_bind(row, DB_VALUES(DB_NUMBER(table->count)));
    while (db_step(db, row)) {
        uint64_t id = db_number(row, 0);
        struct plan *plan = id > 0 && id <= table->count ? table->plans[id - 1] : NULL;

        if (plan && plan_has_lines(plan) && db_number(row, 7) > plan->columns.count)
            load_columns(plan, db, id, db_number(row, 7));
    }
    sqlite.sqlite3_finalize(row);
}

bool display_table_load(struct display_table *table, struct db *db, uint64_t count)
{
    load_gains(table, db);
    sqlite3_stmt *row = db_prepare(db, "SELECT " SCHEMA_DISPLAY " FROM displays WHERE id > ?"
                                       " AND checksum = checksum(" SCHEMA_DISPLAY ") ORDER BY id");
    bool ok = count <= PLAN_UNITS;

    db_bind(row, DB_VALUES(DB_NUMBER(table->count)));
    while (ok && table->count < count)
        ok = db_step(db, row) && load_display(table, db, row);
    sqlite.sqlite3_finalize(row);
    name_table_load(table->plans, table->count, db);
    return ok;
}

void definitions_save(const struct library *library, uint64_t tick, struct db *db)
{
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);
        const struct definition *definition = &line->definition;

        if (line->kind == LINE_DEFINITION && library_find(library, definition->name) == definition)
            db_run(db,
                   "INSERT INTO definitions SELECT ?1, ?2, ?3, ?4 WHERE ?3 IS NOT"
                   " (SELECT expression FROM definitions WHERE name = ?1 ORDER BY rowid DESC)",
                   DB_VALUES(DB_TEXT(definition->name),
                             DB_NUMBER(definition->bus      ? SCHEMA_BUS
                                       : definition->sensor ? SCHEMA_SENSOR
                                                            : definition->word),
                             DB_TEXT(definition->expression), DB_NUMBER(tick)));
    }
}

struct audit {
    const struct library *library;
    struct db *db;
    bool *seen; /* by line */
    const char *changed;
};

static bool is_as_stored(const struct term *name, void *context)
{
    struct audit *audit = context;

    for (size_t i = 0; !audit->changed && i < library_line_count(audit->library); i++) {
        const struct library_line *line = library_line(audit->library, i);
        const struct definition *definition = &line->definition;

        if (audit->seen[i] || line->kind != LINE_DEFINITION ||
            !definition_is_meant(definition, name) ||
            library_find(audit->library, definition->name) != definition)
            continue;
        audit->seen[i] = true;
        if (db_run(audit->db,
                   "SELECT expression = ?2 FROM definitions WHERE name = ?1 ORDER BY rowid DESC",
                   DB_VALUES(DB_TEXT(definition->name), DB_TEXT(definition->expression))))
            term_visit_names(definition->term, is_as_stored, audit);
        else
            audit->changed = definition->name;
    }
    return !audit->changed;
}

static void audit_text(struct audit *audit, const char *text)
{
    struct term *term = text ? term_parse(text, &(struct error){ 0 }) : NULL;

    if (term)
        term_visit_names(term, is_as_stored, audit);
    term_free(term);
}

const char *definitions_find_changed(const struct display_table *table,
                                     const struct library *library, struct db *db)
{
    struct audit audit = { library, db, memory_new(library_line_count(library) + 1, sizeof(bool)),
                           NULL };

    for (size_t place = 0; place < table->count; place++) {
        const struct plan *plan = table->plans[place];

        for (size_t i = 0; i < plan->columns.count; i++)
            audit_text(&audit, plan->columns.items[i].name);
        for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
            if (display_option_takes_signals(i) && !display_option_table[i].repeats)
                audit_text(&audit, plan->display.options[i]);
    }
    free(audit.seen);
    return audit.changed;
}

char *definitions_load(struct db *db)
{
    sqlite3_stmt *row =
        db_prepare(db, "SELECT word, name, expression FROM definitions WHERE rowid IN"
                       " (SELECT max(rowid) FROM definitions GROUP BY name) ORDER BY rowid");
    struct buffer text = { 0 };

    while (db_step(db, row))
        buffer_printf(
            &text, "%s %s = %s\n",
            definition_keyword(&(struct definition){ .word = db_number(row, 0) == 1,
                                                     .sensor = db_number(row, 0) == SCHEMA_SENSOR,
                                                     .bus = db_number(row, 0) == SCHEMA_BUS }),
            db_text(row, 1), db_text(row, 2));
    sqlite.sqlite3_finalize(row);
    return buffer_text(&text);
}
