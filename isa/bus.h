/*
 * The buses, as both sides know them: one row each, with its lines, settings, fields and timings.
 * The PDU's syntax, records and help follow from the row, and so do the instruction's operands.
 * dcu/engine/buses/decoder.h says how to add a bus.
 */
#pragma once

#include "base/timebase.h"
#include "isa/instruction.h"
#include "isa/transfer.h"

enum { BUS_LINES_MAX = 17, BUS_SETTINGS_MAX = 8, BUS_DATA_BITS_MAX = 2048 };

/* An input: a signal, or where `width_max` is over 1, a word. */
struct bus_line {
    const char *name; /* of its argument; or if `prefixed`, what follows PREFIX */
    uint16_t width_max;
    bool required;
    bool positional; /* it is given by its place, without its name */
    bool prefixed;
};

enum bus_setting_kind {
    BUS_SETTING_RATE,   /* held as the ticks of one period */
    BUS_SETTING_TIME,   /* held as ticks */
    BUS_SETTING_NUMBER, /* from `least` to `most` */
    BUS_SETTING_CHOICE, /* held as its place in `choices` */
};

struct bus_setting {
    const char *name; /* NULL for one that users cannot give */
    enum bus_setting_kind kind;
    const char *preset; /* as a user would write it; with NULL it is 0, for "not given" */
    bool required;
    bool limit; /* it is only what --timing holds the bus to, and is no operand */
    uint8_t least, most;
    const char *choices[4]; /* ends with NULL */
};

enum bus_field_kind {
    BUS_FIELD_LEVEL, /* a signal: bit 0 of the field */
    BUS_FIELD_PULSE, /* a signal: the field's strobe */
    BUS_FIELD_GAUGE, /* a word without a strobe */
    BUS_FIELD_LIVE,  /* a word with a strobe, as are all below; only those below are in records */
    BUS_FIELD_WORDS, /* a lane of data words: field BUS_DATA is lane 0, and the next is lane 1 */
    BUS_FIELD_HEX,   /* once in a transfer, and printed as "0x50", */
    BUS_FIELD_FLAG,  /* as true or false, */
    BUS_FIELD_COUNT, /* or as a number */
};

enum bus_width_kind { WIDTH_FIXED, WIDTH_OF_LINE, WIDTH_OF_SETTING };

struct bus_field {
    const char *name;
    enum bus_field_kind kind;
    uint8_t width; /* or the line or setting that gives it; see bus_field_width() */
    enum bus_width_kind width_kind;
    uint8_t needs; /* the line without which there is no such field, if not 0 */
};

/* Each list ends at its first entry without a name; the settings, at one without a preset too. */
struct bus_info {
    const char *name, *summary;
    enum isa_opcode opcode;
    bool clocked;    /* its line BUS_CLOCK must be given, unless the panel's ticks are cycles */
    uint8_t keys[2]; /* see bus_key() */
    struct bus_line lines[BUS_LINES_MAX];
    struct bus_setting settings[BUS_SETTINGS_MAX];
    struct bus_field fields[BUS_FIELDS_MAX + 1]; /* by the numbers that FIELD and STROBE take */
    const char *timings[BUS_TIMINGS_MAX + 1];
};

extern const struct bus_info bus_table[];
extern const size_t bus_table_size;

/* The places in each row's lists. */
enum { UART_RX };
enum { UART_BAUD, UART_BITS, UART_PARITY };
enum { PARITY_NONE, PARITY_EVEN, PARITY_ODD };
enum { UART_BIT_TIME };

enum { SPI_CLK, SPI_MOSI, SPI_MISO, SPI_SELECT };
enum { SPI_MODE, SPI_BITS, SPI_LSB_FIRST, SPI_IDLE, SPI_SETUP_MIN, SPI_HOLD_MIN, SPI_PERIOD_MIN };
enum { SPI_SETUP, SPI_HOLD, SPI_PERIOD };

enum { I2C_SCL, I2C_SDA };
enum { I2C_ADDRESS = BUS_OWN, I2C_READ };
enum {
    I2C_PERIOD,
    I2C_LOW,
    I2C_HIGH,
    I2C_START_HOLD,
    I2C_START_SETUP,
    I2C_DATA_SETUP,
    I2C_STOP_SETUP,
    I2C_BUS_FREE
};

enum { CAN_RX };
enum { CAN_BITRATE, CAN_DATA_BITRATE };
enum { CAN_ID = BUS_OWN, CAN_EXTENDED, CAN_REMOTE, CAN_FD };
enum { CAN_BIT_TIME, CAN_DATA_BIT_TIME };

enum { ONEWIRE_LINE };
enum { ONEWIRE_MICROSECOND };
enum { ONEWIRE_PRESENCE = BUS_OWN };

enum { BUS_CLOCK };

enum { STREAM_VALID = 1, STREAM_READY, STREAM_LAST, STREAM_DATA };
enum { STREAM_BEATS = BUS_OWN, STREAM_STALLS, STREAM_BEAT, STREAM_STALL };

enum {
    APB_PSEL = 1,
    APB_PENABLE,
    APB_PREADY,
    APB_PADDR,
    APB_PWRITE,
    APB_PSLVERR,
    APB_PWDATA,
    APB_PRDATA
};
enum { APB_ADDRESS = BUS_OWN, APB_READ };

/* A is the address channel, and the answer is the read data or the write response. */
enum {
    AXI_A_VALID = 1,
    AXI_A_READY,
    AXI_A_ADDRESS,
    AXI_A_ID,
    AXI_A_LENGTH,
    AXI_ANSWER_VALID,
    AXI_ANSWER_READY,
    AXI_ANSWER_ID,
    AXI_ANSWER_RESPONSE,
    AXI_LAST,
    AXI_RESET,
    AXI_RDATA,
    AXI_WVALID = AXI_RDATA,
    AXI_WREADY,
    AXI_WDATA
};
enum { AXI_ADDRESS = BUS_OWN, AXI_ID, AXI_BEATS, AXI_PENDING };

/* NULL where there is none. */
const struct bus_info *bus_find(const char *name);
const struct bus_info *bus_find_opcode(enum isa_opcode opcode);
size_t bus_line_count(const struct bus_info *bus);
size_t bus_setting_count(const struct bus_info *bus);
size_t bus_field_count(const struct bus_info *bus);
/* The field's number, or -1. */
int bus_find_field(const struct bus_info *bus, const char *name);

/* One use of a bus. */
struct bus_config {
    const struct bus_info *bus;
    uint16_t widths[BUS_LINES_MAX];          /* 0 for a line that is left out */
    struct ratio settings[BUS_SETTINGS_MAX]; /* a number or a choice is its `num` */
    struct timebase base;                    /* of those; only the PDU fills it in */
};

/* Reads a setting as users write it. With NULL for `text`, it gives the preset, or asks for one. */
bool bus_parse_setting(struct bus_config *config, size_t setting, const char *text,
                       const struct timebase *base, struct error *err);
/* Once the widths and all settings are filled in: whether they make a bus, in words for users. */
bool bus_check(const struct bus_config *config, struct error *err);
/* In bits. It is 0 for a field that this use lacks: its line is left out, or is over 64 bits. */
unsigned bus_field_width(const struct bus_config *config, size_t field);
/* When in a transfer a field is given. Where the last word comes with the end, both are WITH_WORD.
 */
enum bus_moment { BUS_WITH_HEADER, BUS_WITH_WORD, BUS_AT_END };
enum bus_moment bus_field_moment(const struct bus_info *bus, size_t field);
/* The field by which its transfers are told apart unless the user says otherwise, or BUS_BUSY. */
size_t bus_key(const struct bus_config *config);

/* The caller adds the list: each line's nodes in the row's order, the most significant first. */
struct instruction bus_instruction(const struct bus_config *config, uint16_t node);
/* The reverse, which also checks it. */
bool bus_read_instruction(const struct instruction *in, struct bus_config *out, struct error *err);

enum bus_verdict { BUS_UNJUDGED, BUS_PASS, BUS_UNSURE, BUS_FAIL };

/* One timing, held to its limit. Lengths are in seconds or cycles. */
struct judgement {
    const char *name;
    double min, max;
    uint64_t at;       /* the tick at which the length that is nearest to the limit began */
    double limit;      /* the one that it comes nearest to, or passes furthest; NAN without one */
    bool limit_is_max; /* and not a least length */
    enum bus_verdict verdict;
    const char *standard; /* where the limit is from: "Fast-mode" */
};

/* Fills in one for each timing that was seen, and returns how many. */
size_t bus_judge(const struct bus_config *config, const struct timebase *base,
                 const struct bus_timing timings[BUS_TIMINGS_MAX],
                 struct judgement out[BUS_TIMINGS_MAX]);
/* "pass", "unsure" or "fail"; NULL where there was no limit. */
const char *bus_verdict_name(enum bus_verdict verdict);
