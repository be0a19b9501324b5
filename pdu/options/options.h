/* The command line. Options may stand anywhere; those of displays are in signals-lib/display.h. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/measure/origin.h"

/* A command takes the options of some groups. */
enum option_group {
    GROUP_ANY = 1 << 0,
    GROUP_SOURCE = 1 << 1,
    GROUP_CLOCK = 1 << 2,
    GROUP_RANGE = 1 << 3,
    GROUP_FORMAT = 1 << 4,
    GROUP_LIBRARY = 1 << 5,
    GROUP_LINK = 1 << 6,
    GROUP_DISPLAY = 1 << 7,
    GROUP_CONSOLE = 1 << 8,
    GROUP_SIGNALS = 1 << 9,
    GROUP_DIAGNOSE = 1 << 10,
    GROUP_RECORD = 1 << 11,
    GROUP_DISKETTE = 1 << 12,
    GROUP_PLAY = 1 << 13,
    GROUP_PLACE = 1 << 14,
    GROUP_CAPTURE = 1 << 15,
    GROUP_REPORT = 1 << 16,
    GROUP_COMPARE = 1 << 17,
    GROUP_PUBLISH = 1 << 18,
    GROUP_METRICS = 1 << 19,
    GROUP_PROGRAM = 1 << 20,
    GROUP_REPLICA = 1 << 21,
    GROUP_EXPECT = 1 << 22,
    GROUP_JUNIT = 1 << 23,
    GROUP_SAIF = 1 << 28,
    GROUP_UTC = 1 << 29,
    GROUP_SCAN = 1 << 24,
    GROUP_WAVE = 1 << 27,
};

enum option {
    OPTION_FRAME,
    OPTION_SPEED,
    OPTION_THEME,
    OPTION_RESTRICTED,
    OPTION_DISKETTE,
    OPTION_PROGRAM,
    OPTION_SOURCE,
    OPTION_INJECT,
    OPTION_SAVE,
    OPTION_AT,
    OPTION_SPAN,
    OPTION_WIDTH,
    OPTION_BEFORE,
    OPTION_AFTER,
    OPTION_EVERY,
    OPTION_BUDGET,
    OPTION_ROTATE,
    OPTION_HTML,
    OPTION_TOLERANCE,
    OPTION_LIMIT,
    OPTION_EXPECT,
    OPTION_JUNIT,
    OPTION_SAIF,
    OPTION_NODE,
    OPTION_GROUP,
    OPTION_CHANGES,
    OPTION_ONLY,
    OPTION_OFFER,
    OPTION_ALLOW_LEVELS,
    OPTION_SPOOL,
    OPTION_SPOOL_SIZE,
    OPTION_REPLICA,
    OPTION_START,
    OPTION_FOR,
    OPTION_FORMAT,
    OPTION_UTC,
    OPTION_TYPE,
    OPTION_DISPLAY,
    OPTION_SEEK,
    OPTION_FIND,
    OPTION_WORST,
    OPTION_METRICS,
    OPTION_RECORD,
    OPTION_LABEL,
    OPTION_FORCE,
    OPTION_APPEND,
    OPTION_VOLUME_SIZE,
    OPTION_KEEP,
    OPTION_EVIDENCE,
    OPTION_CLOCK,
    OPTION_RESAMPLE,
    OPTION_ALSO,
    OPTION_RAW,
    OPTION_RATE,
    OPTION_THRESHOLD,
    OPTION_HYSTERESIS,
    OPTION_COLUMNS,
    OPTION_TIME_UNIT,
    OPTION_DECIMAL,
    OPTION_DATES,
    OPTION_FOLLOW,
    OPTION_BACKLOG,
    OPTION_LIBRARY,
    OPTION_VIA,
    OPTION_TRACE,
    OPTION_HELP,
    OPTION_VERSION,
    OPTIONS
};

struct option_info {
    const char *name, *value; /* as in a display's options */
    enum option_group group;
    const char *help;
};

extern const struct option_info option_table[OPTIONS];

/* Of the value of an option, or of a display's. NULL where it takes none, or there is none. */
const char *options_form(const char *command, const char *name);

/* A command line, taken apart. The options' values are borrowed from it, and NULL if not given. */
struct invocation {
    word_list arguments;
    word_list also, expectations, limits; /* each value of the options that may be repeated */
    const char *options[OPTIONS];
    const char *display_options[DISPLAY_OPTIONS];
    word_list repeated[DISPLAY_OPTIONS]; /* each value of those that may be */
    struct gates *gates;                 /* of the command, while it runs; or NULL */
};

/* Free `out` in either case. */
bool options_parse(char *const *words, size_t count, struct invocation *out, struct error *err);
void invocation_free(struct invocation *call);
/* The name of the first option of these groups that was given; or NULL. */
const char *options_first_of(const struct invocation *call, unsigned groups);

/* What the options say of each of these things. Those that an origin has no use for are refused. */
bool options_origin(const struct invocation *call, const char *name, struct origin_settings *out,
                    struct error *err);
struct library *options_library(const struct invocation *call, const char *source,
                                struct error *err);
/* For the caller to free. May be NULL. */
char *options_library_path(const struct invocation *call);
/* `path` is the diskette; where it is NULL, the other options of recording are refused. */
bool options_diskette(const struct invocation *call, const char *path,
                      struct recorder_settings *out, struct error *err);
