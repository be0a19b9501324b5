/* The software probes' rows: what a probe costs, and how well a model predicts a server. */
#include <math.h>
#include <probetop.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "probe/region.h"
#include "tests/bench/bench.h"

enum { CALLS = 200000, TURNS = 50, REQUESTS = 500, KNEE_CLIENTS = 11 };

/* Of the example server's two kinds of request. */
#define MEAN_SERVICE_NS ((7700e3 + 1450e3) / 2)

/* The barrier keeps the loop a loop, and the probe's level from being read only once. */
#define BEST_NS(best, statement)                                         \
    for (int turn = 0; turn < TURNS; turn++) {                           \
        uint64_t began = clock_now_ns();                                 \
        for (uint64_t i = 0; i < CALLS; i++) {                           \
            statement;                                                   \
            __asm__ volatile("" ::: "memory");                           \
        }                                                                \
        (best) = fmin((best), (double)(clock_now_ns() - began) / CALLS); \
    }

static struct label nanoseconds(double ns)
{
    return label_printf("%.1f ns", ns);
}

bool probes_off(struct contest *contest, unsigned unused, struct error *err)
{
    struct pt_wire *wire = pt_wire("off");
    double none = INFINITY;
    double ours = INFINITY;

    (void)unused;
    (void)err;
    wire->level = PT_OFF;
    BEST_NS(none, (void)0)
    BEST_NS(ours, pt_set(wire, i & 1))
    contest->cells[0] = label_printf("%.1f / 1 ns", ours - none);
    contest->cells[1] = nanoseconds(ours);
    contest->cells[2] = nanoseconds(none);
    return true;
}

/* A gauge keeps its value at every level, so it has no limit of 1 ns to meet. */
bool probes_gauge_off(struct contest *contest, unsigned unused, struct error *err)
{
    struct pt_gauge *gauge = pt_gauge("gauge");
    int error = pt_region_enter();
    double ours = INFINITY;

    (void)unused;
    (void)err;
    pt_region_slot(PT_KIND_GAUGE, NULL, "gauge")->wire.level = PT_OFF;
    pt_region_leave(error);
    BEST_NS(ours, pt_gauge_add(gauge, 1))
    contest->cells[0] = contest->cells[1] = nanoseconds(ours);
    return true;
}

bool probes_counter(struct contest *contest, unsigned unused, struct error *err)
{
    struct pt_counter *counter = pt_counter("counter");
    double ours = INFINITY;

    (void)unused;
    BEST_NS(ours, pt_count(counter, 1))
    contest->cells[0] = label_printf("%.1f / 5 ns", ours);
    contest->cells[1] = nanoseconds(ours);
    return counter->level == PT_HISTOGRAM || FAIL(err, "the counter was off");
}

bool probes_stamped(struct contest *contest, unsigned event, struct error *err)
{
    struct pt_wire *wire = pt_wire("wire");
    struct pt_events *events = pt_events("events");
    double clock = INFINITY;
    double ours = INFINITY;

    BEST_NS(clock, clock_now_ns())
    if (event)
        BEST_NS(ours, pt_event(events, i))
    else
        BEST_NS(ours, pt_set(wire, i & 1))
    contest->cells[0] = label_printf("%.2f / 1.5", ours / clock);
    contest->cells[1] = nanoseconds(ours);
    contest->cells[2] = nanoseconds(clock);
    return wire->level == PT_HISTOGRAM || FAIL(err, "the probes were off");
}

/* The probes of one request to examples/phonedb.c, after a sleep, as they are there. */
bool probes_share(struct contest *contest, unsigned unused, struct error *err)
{
    struct pt_timer *response = pt_timer("response", PT_WALL);
    struct pt_timer *service = pt_timer("service", PT_WALL);
    struct pt_counter *requests = pt_counter("requests");
    struct pt_gauge *length = pt_gauge("length");
    struct pt_wire *busy = pt_wire("busy");
    double total_ns = 0;

    (void)unused;
    (void)err;
    for (int i = 0; i < REQUESTS; i++) {
        usleep(1000);

        uint64_t began = clock_now_ns();
        uint64_t asked = pt_start(response);

        pt_count(requests, 1);
        pt_gauge_add(length, 1);
        pt_gauge_add(length, -1);

        uint64_t started = pt_start(service);

        pt_set(busy, true);
        pt_set(busy, false);
        pt_stop(service, started);
        pt_stop(response, asked);
        total_ns += (double)(clock_now_ns() - began);
    }
    contest->cells[0] = label_printf("%.3f / 1%%", 100 * total_ns / REQUESTS / MEAN_SERVICE_NS);
    contest->cells[1] = label_printf("%.0f ns", total_ns / REQUESTS);
    return true;
}

/* Runs a line of sh that prints JSON records, and takes that field from the first `count`. */
static bool read_fields(char *line, const char *field, double *out, size_t count, struct error *err)
{
    struct trial trial = { 0 };
    char *script = memory_format("(%s) >records.json", line);

    trial_add(&trial, "sh -c");
    words_add(&trial.command, script);

    char *text = trial_run(&trial, err) ? lines_read_file("records.json", err) : NULL;
    char *at = text;

    for (size_t i = 0; at && i < count; i++) {
        at = strstr(at, field);
        out[i] = at ? strtod(at + strlen(field), &at) : 0;
        if (!(out[i] > 0)) {
            error_set(err, "no %s from: %s", field, line);
            at = NULL;
        }
    }

    bool ok = at != NULL;

    trial_free(&trial);
    free(text);
    free(script);
    free(line);
    return ok;
}

enum { RESPONSE, SEARCH, LOOKUP, TIMES };

static bool measure_server(unsigned clients, unsigned servers, double times[TIMES],
                           struct error *err)
{
    return read_fields(
        memory_format("\"$BUILD/examples/phonedb\" %u %u 5 & pdu activity soft:phonedb,span=run "
                      "response service.search service.lookup --start 300ms --for 1h --format json",
                      clients, servers),
        "\"value\":", times, TIMES, err);
}

static bool predict(unsigned clients, unsigned servers, const double idle[TIMES], double *response,
                    struct error *err)
{
    double overhead = fmax(idle[RESPONSE] - (idle[SEARCH] + idle[LOOKUP]) / 2, 1e-9);

    return read_fields(
        memory_format("pdu spectrum sim:phonedb,clients=%u,servers=%u,search=%.9fs,lookup=%.9fs,"
                      "overhead=%.9fs asked --to answered --pair fifo --for 10min --format json",
                      clients, servers, idle[SEARCH], idle[LOOKUP], overhead),
        "\"mean\":", response, 1, err);
}

/* The load rises to the knee, where the clients' demand equals what the servers can do. */
bool probes_model(struct contest *contest, unsigned servers, struct error *err)
{
    static const unsigned loads[] = { 4, 8, KNEE_CLIENTS };
    double idle[TIMES];
    double worst = -1;

    if (!measure_server(1, 1, idle, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        double measured[TIMES];
        double predicted = 0;

        if (!predict(loads[i] * servers, servers, idle, &predicted, err) ||
            !measure_server(loads[i] * servers, servers, measured, err))
            return false;

        double error = fabs(predicted / measured[RESPONSE] - 1);

        if (error <= worst)
            continue;
        worst = error;
        contest->cells[0] = label_printf("%.1f / 10%%", 100 * error);
        contest->cells[1] = label_printf("%.1f ms", 1e3 * predicted);
        contest->cells[2] = label_printf("%.1f ms", 1e3 * measured[RESPONSE]);
    }
    return true;
}
