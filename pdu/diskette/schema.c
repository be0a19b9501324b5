#include "pdu/diskette/schema.h"

#include "base/units.h"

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

#define COUNTS_JOINED                                                    \
    "  FROM timed t CROSS JOIN json_each(body) j CROSS JOIN columns c\n" \
    "  WHERE kind IN ('activity', 'history') AND c.display = t.display AND place = j.key"

/* A CROSS JOIN fixes the order of the loops, so that each body is parsed once. */
static const char views[] =
    "CREATE VIEW IF NOT EXISTS timed AS SELECT e.id, coalesce(d.kind, e.kind) AS kind, e.display, "
    "e.body,\n"
    "  e.covered AS ticks, 1.0 * tick_num AS num, tick_den AS den,\n"
    "  1.0 * origin_num / origin_den AS origin,\n"
    "  1.0 * origin_num / origin_den + 1.0 * e.start * tick_num / tick_den AS start,\n"
    "  1.0 * e.length * tick_num / tick_den AS length,\n"
    "  1.0 * e.covered * tick_num / tick_den AS covered\n"
    "  FROM volume CROSS JOIN entries e LEFT JOIN displays d ON d.id = e.display;\n"

    "CREATE VIEW IF NOT EXISTS activity AS SELECT start, length, name AS signal,\n"
    "  json_extract(j.value, '$[0]') * num / den AS active,\n"
    "  1.0 * json_extract(j.value, '$[0]') / ticks AS duty,\n"
    "  json_extract(j.value, '$[1]') AS pulses, covered, t.display\n" COUNTS_JOINED
    " AND word != 2;\n"

    "CREATE VIEW IF NOT EXISTS sensor AS SELECT start, length, name AS signal,\n"
    "  1.0 * json_extract(j.value, '$[1]') AS value, json_extract(j.value, '$[0]') AS weight,\n"
    "  covered, t.display\n" COUNTS_JOINED " AND word = 2;\n"

    "CREATE VIEW IF NOT EXISTS spectrum AS SELECT start, length, name AS signal,\n"
    "  json_extract(body, '$[0]') AS count,\n"
    "  CASE WHEN json_extract(body, '$[0]') THEN json_extract(body, '$[1]') * num / den END\n"
    "    AS min,\n"
    "  json_extract(body, '$[4]') * num / den / json_extract(body, '$[0]') AS mean,\n"
    "  CASE WHEN json_extract(body, '$[0]') THEN json_extract(body, '$[2]') * num / den END\n"
    "    AS max,\n"
    "  json_extract(body, '$[7]') * num / den / json_extract(body, '$[8]') AS bin_start,\n"
    "  nullif(json_extract(body, '$[9]'), 0) * num / den / json_extract(body, '$[10]') AS bin,\n"
    "  json_extract(body, '$[14]') AS bins, json_extract(body, '$[11]') AS under,\n"
    "  json_extract(body, '$[12]') AS \"over\", covered, t.display\n"
    "  FROM timed t CROSS JOIN columns c\n"
    "  WHERE kind = 'spectrum' AND c.display = t.display AND place = 0;\n"

    "CREATE VIEW IF NOT EXISTS wordmap AS SELECT start, length, name AS signal,\n"
    "  json_extract(j.value, '$[0]') AS value, json_extract(j.value, '$[1]') AS count,\n"
    "  covered, t.display\n"
    "  FROM timed t CROSS JOIN columns c CROSS JOIN json_each(body, '$[1]') j\n"
    "  WHERE kind = 'wordmap' AND c.display = t.display AND place = 0;\n"

    "CREATE VIEW IF NOT EXISTS state AS SELECT start AS time, name AS signal, j.value, t.display\n"
    "  FROM timed t CROSS JOIN json_each(body) j CROSS JOIN columns c\n"
    "  WHERE kind = 'state' AND c.display = t.display AND place = j.key;\n"

    "CREATE VIEW IF NOT EXISTS gap AS SELECT start, length, body AS reason FROM timed WHERE kind = "
    "2;\n"
    "CREATE VIEW IF NOT EXISTS alert AS SELECT start AS time, body AS text FROM timed WHERE kind = "
    "3;\n"
    "CREATE VIEW IF NOT EXISTS frame AS SELECT start AS time,\n"
    "  substr(body, 1, instr(body, char(10)) - 1) AS title,\n"
    "  substr(body, instr(body, char(10)) + 1) AS text FROM timed WHERE kind = 4;\n";

static void finish(struct db *db)
{
    db_script(db, views);
    db_script(db, label_printf("PRAGMA user_version = %d", SCHEMA_VERSION).text);
}

void schema_create(struct db *db)
{
    db_script(db, label_printf("PRAGMA application_id = %d", SCHEMA_APPLICATION).text);
    db_script(db, tables);
    finish(db);
}

/* In format 1, the view `activity` would take in sensors, and there is none for them. */
void schema_migrate(struct db *db)
{
    if (db_run(db, "PRAGMA user_version", NULL, 0) >= SCHEMA_VERSION)
        return;
    db_script(db, "DROP VIEW IF EXISTS activity; ALTER TABLE volume ADD COLUMN continued INT");
    finish(db);
}
