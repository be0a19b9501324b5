#include "pdu/diskette/volume/schema.h"

#include <string.h>

#include "base/units.h"
#include "signals-lib/results/result.h"

static const char tables[] =
    "CREATE TABLE volume (label TEXT, version TEXT, set_id INT, number INT, keep INT,\n"
    "  source TEXT, source_kind INT, format TEXT, tick_num INT, tick_den INT, cycles INT,\n"
    "  origin_num TEXT, origin_den INT, sampled INT, utc_ns INT, created_ns INT, written_ns INT,\n"
    "  displays INT, entries INT, first INT, last INT, checksum INT, continued INT);\n"
    "CREATE TABLE definitions (name TEXT, word INT, expression TEXT, since INT);\n"
    "CREATE TABLE displays (id INTEGER PRIMARY KEY, words TEXT, kind TEXT, interval_num INT,\n"
    "  interval_den INT, bin_num INT, bin_den INT, columns INT, checksum INT);\n"
    "CREATE TABLE columns (display INT, place INT, name TEXT, first INT, width INT, word INT,\n"
    "  checksum INT, PRIMARY KEY (display, place)) WITHOUT ROWID;\n"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, tick INT, kind INT, display INT, start INT,\n"
    "  length INT, covered INT, body TEXT, checksum INT);\n"
    "CREATE INDEX remarks ON entries (id) WHERE " SCHEMA_REMARKS ";\n";

static const char names_table[] =
    "CREATE TABLE names (display INT, place INT, value TEXT, name TEXT, kind INT, checksum INT,\n"
    "  PRIMARY KEY (display, place, value)) WITHOUT ROWID;\n";

/* The large texts come last, so that a look at the other columns does not read them. */
static const char evidence_tables[] =
    "CREATE TABLE moments (id INTEGER PRIMARY KEY, kind INT, subject TEXT,\n"
    "  text TEXT, start INT, length INT, rank INT, unfinished INT, own_rows INT, checksum INT);\n"
    "CREATE TABLE excerpts (moment INT, place INT, name TEXT, width INT, word INT,\n"
    "  start INT, length INT, checksum INT, names TEXT, body TEXT, transfers TEXT,\n"
    "  PRIMARY KEY (moment, place));\n";

#define CLOCKED(then, otherwise) \
    "CASE WHEN e.kind = 1 AND e.body LIKE '{%' THEN " then " ELSE " otherwise " END"
#define CYCLES(place) "json_extract(e.body, '$.cycles[" #place "]')"
#define ORIGIN "1.0 * origin_num / origin_den"
#define SECONDS(ticks) "1.0 * " ticks " * tick_num / tick_den"

/* What every view draws on. A CROSS JOIN fixes the order of loops, so a body is parsed once. */
/* clang-format off */
static const char timed[] =
    "e.id, coalesce(d.kind, e.kind) AS kind, e.display,\n"
    "  " CLOCKED("json_extract(e.body, '$.body')", "e.body") " AS body,\n"
    "  " CLOCKED(CYCLES(2), "e.covered") " AS ticks,\n"
    "  " CLOCKED("1.0", "1.0 * tick_num") " AS num,\n"
    "  " CLOCKED("1", "tick_den") " AS den,\n"
    "  " CLOCKED("0.0", ORIGIN) " AS origin,\n"
    "  " CLOCKED("1.0 * " CYCLES(0), ORIGIN " + " SECONDS("e.start")) " AS start,\n"
    "  " CLOCKED("1.0 * " CYCLES(1), SECONDS("e.length")) " AS length,\n"
    "  " CLOCKED("1.0 * " CYCLES(2), SECONDS("e.covered")) " AS covered,\n"
    "  " CLOCKED("'cycles'", "CASE WHEN cycles THEN 'cycles' ELSE 's' END") " AS unit,\n"
    "  " ORIGIN " + " SECONDS("e.start") " AS source_start\n"
    "  FROM volume CROSS JOIN entries e LEFT JOIN displays d ON d.id = e.display";
/* clang-format on */

static const struct {
    const char *name, *select;
} fixed_views[] = {
    { "timed", timed },
    { "gap", "start, length, body AS reason FROM timed WHERE kind = 2" },
    { "alert", "start AS time, body AS text FROM timed WHERE kind = 3" },
    { "frame", "start AS time, substr(body, 1, instr(body, char(10)) - 1) AS title,\n"
               "  substr(body, instr(body, char(10)) + 1) AS text FROM timed WHERE kind = 4" },
};

static const char moment_view[] = "id, " ORIGIN " + " SECONDS("start") " AS start, " SECONDS(
    "length") " AS length,\n"
              "  CASE kind WHEN 1 THEN 'worst' WHEN 2 THEN 'failure' WHEN 3 THEN 'error' WHEN 4 "
              "THEN 'alert'\n"
              "  ELSE 'expect' END AS kind, subject, text, unfinished FROM volume CROSS JOIN "
              "moments";

unsigned schema_sort_of(const struct column *column)
{
    if (column->bus || column->was_bus)
        return SCHEMA_BUS;
    if (column->is_signed)
        return SCHEMA_SIGNED;
    return column->sensor ? SCHEMA_SENSOR : column->word;
}

void schema_take_sort(struct column *column, uint64_t sort)
{
    column->word =
        sort == 1 || sort == SCHEMA_SIGNED || (sort == SCHEMA_SENSOR && column->width > 1);
    column->is_signed = sort == SCHEMA_SIGNED;
    column->was_bus = sort == SCHEMA_BUS;
    column->sensor = sort == SCHEMA_SENSOR;
}

static void replace_view(struct db *db, const char *name, const char *select)
{
    char *sql =
        memory_format("DROP VIEW IF EXISTS %s; CREATE VIEW %s AS SELECT %s", name, name, select);

    db_script(db, sql);
    free(sql);
}

static void add_column(struct buffer *out, const char *name, const char *sql)
{
    buffer_printf(out, "%s%s AS \"%s\"", out->size ? ",\n  " : "", sql, name);
}

/* The columns that the type puts first, then its other fields. One that is no field is timed's. */
static void replace_result_view(struct db *db, const struct result_type *type)
{
    struct buffer select = { 0 };
    bool listed[RESULT_FIELDS_MAX] = { false };

    for (const char *at = type->sql_columns; *at; at += strspn(at, " ")) {
        struct label name = label_printf("%.*s", (int)strcspn(at, " "), at);
        struct label other = label_printf("t.%s", name.text);
        const char *sql = strcmp(name.text, "signal") == 0 ? "c.name" : other.text;

        for (size_t i = 0; type->fields[i].name; i++) {
            if (type->fields[i].sql && strcmp(type->fields[i].name, name.text) == 0) {
                sql = type->fields[i].sql;
                listed[i] = true;
            }
        }
        add_column(&select, name.text, sql);
        at += strlen(name.text);
    }
    for (size_t i = 0; type->fields[i].name; i++)
        if (type->fields[i].sql && !listed[i])
            add_column(&select, type->fields[i].name, type->fields[i].sql);
    add_column(&select, "unit", "t.unit");
    add_column(&select, "source_start", "t.source_start");
    buffer_printf(&select, "\n  FROM %s", type->sql_from);
    replace_view(db, type->name, buffer_text(&select));
    buffer_free(&select);
}

static void add_evidence(struct db *db)
{
    if (db_run(db, "SELECT count(*) FROM sqlite_master WHERE name = 'moment'", NULL, 0))
        return;
    db_script(db, evidence_tables);
    replace_view(db, "moment", moment_view);
}

static void finish(struct db *db)
{
    db_script(db, names_table);
    for (size_t i = 0; i < COUNT_OF(fixed_views); i++)
        replace_view(db, fixed_views[i].name, fixed_views[i].select);
    for (size_t i = 0; result_type_at(i); i++)
        if (result_type_at(i)->sql_from)
            replace_result_view(db, result_type_at(i));
    db_script(db, label_printf("PRAGMA user_version = %d", SCHEMA_VERSION).text);
}

void schema_create(struct db *db)
{
    db_script(db, label_printf("PRAGMA application_id = %d", SCHEMA_APPLICATION).text);
    db_script(db, tables);
    finish(db);
    add_evidence(db);
}

/* Old bodies stay as they are: the new views give null for what they lack. */
void schema_migrate(struct db *db)
{
    if (db_run(db, "PRAGMA user_version", NULL, 0) < SCHEMA_VERSION) {
        db_script(db, "ALTER TABLE volume ADD COLUMN continued INT");
        finish(db);
    }
    add_evidence(db);
}
