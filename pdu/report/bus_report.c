/* The buses of a report: each one's traffic, over all the displays that decoded it. */
#include <string.h>

#include "pdu/report/table.h"

/* Where several displays have a bus, each stretch of time is taken from the first. */
void report_take_traffic(struct report *report, const struct plan *plan,
                         const struct record *record)
{
    char *name =
        plan_subject(plan, &plan->columns.items[record->traffic.place], &(struct buffer){ 0 });
    size_t index = 0;

    while (index < report->buses.count && strcmp(report->buses.items[index].name, name) != 0)
        index++;
    if (index == report->buses.count)
        ARRAY_PUSH(report->buses, { .name = name });
    else
        free(name);

    struct report_bus *bus = &report->buses.items[index];

    if (record_span(record).start < bus->end)
        return;
    bus->end = record_span(record).end;
    traffic_total_add(&bus->total, plan, record);
}

static void add_errors(struct table *table, const struct traffic *traffic)
{
    struct buffer text = { 0 };

    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++)
        if (error != BUS_OK && error != BUS_CUT && traffic->counts[error] > 0)
            buffer_printf(&text, "%s%s %s", text.size ? ", " : "",
                          units_grouped(traffic->counts[error]).text, bus_error_name(error));
    table_add(table, text.size ? buffer_text(&text) : "none");
    buffer_free(&text);
}

struct table report_buses_table(const struct report *report)
{
    struct table table = table_new("Buses", "lrrl", "bus|transfers|load|errors");

    for (size_t i = 0; i < report->buses.count; i++) {
        const struct traffic_total *total = &report->buses.items[i].total;

        table_add(&table, report->buses.items[i].name);
        table_add(&table, units_grouped(traffic_count(&total->traffic)).text);
        table_add(&table,
                  total->covered
                      ? report_share(quotient_to_double(total->traffic.busy, total->covered)).text
                      : "-");
        add_errors(&table, &total->traffic);
    }
    return table;
}
