/* The diskette's rows. The source is 64 simulated signals whose every pulse can be foretold. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "tests/bench/bench.h"

enum { SIGNALS = 64, DAY_S = 86400, US_PER_S = 1000000, CHECKED_S = 10 };

#define DAY_MEGABYTES_MAX 200
#define SEEK_SECONDS_MAX 0.1

struct recording {
    const char *path;
    unsigned seconds;
    uint64_t interval_us;
    uint64_t period_us; /* of the first signal; each of the others has a longer one */
};

/* Nearly every interval has a pulse, and an active time of nine digits. */
static const struct recording busy_day = { "day.dsk", DAY_S, US_PER_S, 700000 };

static struct recording quiet_days(unsigned days)
{
    return (struct recording){ days == 1 ? "quiet.dsk" : "long.dsk", days * DAY_S, US_PER_S,
                               20000000 };
}

static uint64_t period_us(const struct recording *recording, unsigned signal)
{
    return recording->period_us + recording->period_us / 700 * signal + signal;
}

static bool write_model(const struct recording *recording, const char *path, struct error *err)
{
    FILE *file = fopen(path, "we");

    for (unsigned i = 0; file && i < SIGNALS; i++)
        fprintf(file, "resource r%u\njob j%u every %" PRIu64 "us\nuse r%u %" PRIu64 "ns\nend\n", i,
                i, period_us(recording, i), i, period_us(recording, i) * 377);
    return (file && fclose(file) == 0) || FAIL(err, "cannot write %s: %s", path, strerror(errno));
}

static bool record(struct trial *trial, const struct recording *recording, struct error *err)
{
    struct label model = label_printf("%s.sim", recording->path);
    struct label library = label_printf("%s.sig", recording->path);
    FILE *file = fopen(library.text, "we");

    if (file)
        fprintf(file, "activity r*.busy --interval %" PRIu64 "us\n", recording->interval_us);
    trial_add(trial, "pdu record sim:./%s %s --library %s --for %us --force", model.text,
              recording->path, library.text, recording->seconds);
    return ((file && fclose(file) == 0) ||
            FAIL(err, "cannot write %s: %s", library.text, strerror(errno))) &&
           write_model(recording, model.text, err);
}

/* How many multiples of `period` lie before `time`. */
static uint64_t rises_before(uint64_t time_us, uint64_t period)
{
    return (time_us + period - 1) / period;
}

static void expect_from(struct trial *trial, const struct recording *recording, uint64_t from_us)
{
    for (unsigned i = 0; i < SIGNALS; i++) {
        uint64_t period = period_us(recording, i);
        uint64_t pulses = rises_before((uint64_t)recording->seconds * US_PER_S, period) -
                          rises_before(from_us, period);

        trial_expect(trial, label_printf("r%u.busy", i).text, pulses, pulses);
    }
}

static void play_the_end(struct trial *trial, const struct recording *recording)
{
    unsigned from = recording->seconds - CHECKED_S;

    trial_add(trial, "pdu play %s --seek %us --format csv", recording->path, from);
    expect_from(trial, recording, (uint64_t)from * US_PER_S);
}

static bool record_and_check(struct contest *contest, const struct recording *recording,
                             struct error *err)
{
    play_the_end(&contest->check, recording);
    return record(&contest->ours, recording, err);
}

/* An earlier row may have made it. */
static bool provide(const struct recording *recording, struct error *err)
{
    struct trial trial = { 0 };
    bool ok = access(recording->path, F_OK) == 0 ||
              (record(&trial, recording, err) && trial_run(&trial, err));

    trial_free(&trial);
    return ok;
}

bool diskette_speed(struct contest *contest, unsigned seconds, struct error *err)
{
    contest->peer.seconds = seconds;
    return record_and_check(contest, &(struct recording){ "fast.dsk", seconds, 10000, 7000 }, err);
}

/* On noise, all eight probes are retained, and each changes at every other sample. */
bool diskette_evidence(struct contest *contest, unsigned input, struct error *err)
{
    static const char *const spectra[] = {
        [EVIDENCE_NOISE] = "200MB.raw 'D0 & D1 & D2 & D3 & D4' --raw 8 --rate 20MHz --interval 1s",
        [EVIDENCE_SIGROK] = "evidence.sr D0",
        [EVIDENCE_VCD] = "evidence.vcd top.w0 --to top.w1 --pair first",
    };
    struct trial unused = { 0 };
    bool ok = input == EVIDENCE_NOISE    ? input_raw(&unused, 200, 8, 0, err)
              : input == EVIDENCE_SIGROK ? input_sigrok(&unused, "evidence.sr", 400, err)
                                         : input_vcd(&unused, "evidence.vcd", 500000, err);

    trial_free(&unused);
    trial_add(&contest->ours, "pdu spectrum %s --record kept.dsk --force", spectra[input]);
    trial_add(&contest->peer, "pdu spectrum %s --record none.dsk --force --evidence 0",
              spectra[input]);
    trial_add(&contest->check, "pdu wave kept.dsk");
    return ok;
}

bool diskette_size(struct contest *contest, unsigned unused, struct error *err)
{
    (void)unused;
    contest->once = true;
    contest->file = busy_day.path;
    contest->file_megabytes_max = DAY_MEGABYTES_MAX;
    return record_and_check(contest, &busy_day, err);
}

bool diskette_seeking(struct contest *contest, unsigned unused, struct error *err)
{
    (void)unused;
    contest->peer.seconds = SEEK_SECONDS_MAX;
    play_the_end(&contest->ours, &busy_day);
    return provide(&busy_day, err);
}

bool diskette_recording_memory(struct contest *contest, unsigned days, struct error *err)
{
    struct recording one = quiet_days(1);
    struct recording many = quiet_days(days);

    contest->once = true;
    return record(&contest->peer, &one, err) && record_and_check(contest, &many, err);
}

/* Looking for the worst interval reads them all. */
bool diskette_searching_memory(struct contest *contest, unsigned days, struct error *err)
{
    struct recording one = quiet_days(1);
    struct recording many = quiet_days(days);

    contest->once = true;
    trial_add(&contest->peer, "pdu play %s --worst 'r0.busy pulses' --format csv", one.path);
    trial_add(&contest->ours, "pdu play %s --worst 'r0.busy pulses' --format csv", many.path);
    trial_expect(&contest->ours, "r0.busy", 1, 1);
    return provide(&one, err) && provide(&many, err);
}
