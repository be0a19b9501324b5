/* A column with names also has a row without a value, which is there before any result. */
#include "pdu/diskette/volume/name_table.h"

#include "signals-lib/results/record_names.h"

#define NAME_ROW "display, place, value, name, kind"

struct learner {
    struct plan *stored;
    struct db *db;
};

static void save_row(const struct plan *plan, size_t place, const char *value, const char *text,
                     struct db *db)
{
    db_run(db, "REPLACE INTO names VALUES (?1, ?2, ?3, ?4, ?5, checksum(?1, ?2, ?3, ?4, ?5))",
           DB_VALUES(DB_NUMBER(plan->unit + 1U), DB_NUMBER(place), DB_TEXT(value), DB_TEXT(text),
                     DB_NUMBER(value_names_kind(plan->columns.items[place].names))));
}

void name_table_save(const struct plan *stored, struct db *db)
{
    for (size_t place = 0; !plan_has_lines(stored) && place < stored->columns.count; place++) {
        const struct value_names *names = stored->columns.items[place].names;

        if (names)
            save_row(stored, place, "", "", db);
        for (size_t i = 0; i < value_names_count(names); i++)
            save_row(stored, place,
                     label_printf("0x%" PRIx64, value_names_at(names, i)->first).text,
                     value_names_at(names, i)->text, db);
    }
}

static void learn(void *context, size_t place, uint64_t value, const char *text)
{
    const struct learner *learner = context;

    if (column_learn_name(&learner->stored->columns.items[place], value, text))
        save_row(learner->stored, place, label_printf("0x%" PRIx64, value).text, text, learner->db);
}

void name_table_learn(struct plan *stored, const struct plan *plan, const struct record *record,
                      struct db *db)
{
    record_names_each(plan, record, learn, &(struct learner){ stored, db });
}

/* In rising order, in which a table grows quickest. */
void name_table_load(struct plan *const *plans, size_t count, struct db *db)
{
    if (!db_run(db, "SELECT count(*) FROM sqlite_master WHERE name = 'names'", NULL, 0))
        return;

    sqlite3_stmt *row =
        db_prepare(db, "SELECT " NAME_ROW " FROM names WHERE checksum = checksum(" NAME_ROW
                       ") ORDER BY length(value), value");

    while (db_step(db, row)) {
        struct plan *plan = db_number(row, 0) - 1 < count ? plans[db_number(row, 0) - 1] : NULL;
        uint64_t value = 0;

        if (!plan || db_number(row, 1) >= plan->columns.count || db_number(row, 4) >= NAMES_KINDS)
            continue;

        struct column *column = &plan->columns.items[db_number(row, 1)];

        if (!column->names)
            column->names = value_names_new((enum names_kind)db_number(row, 4));
        if (units_parse_whole(db_text(row, 2), 0, UINT64_MAX, &value, &(struct error){ 0 }))
            column_learn_name(column, value, db_text(row, 3));
    }
    sqlite.sqlite3_finalize(row);
}
