#include "isa/bus.h"

#define PLACED(label)                                                         \
    {                                                                         \
        .name = (label), .width_max = 1, .required = true, .positional = true \
    }
#define NAMED(label, most)                   \
    {                                        \
        .name = (label), .width_max = (most) \
    }
#define HANDSHAKE(label)                                                    \
    {                                                                       \
        .name = (label), .width_max = 1, .required = true, .prefixed = true \
    }
#define PREFIXED(label, most)                                  \
    {                                                          \
        .name = (label), .width_max = (most), .prefixed = true \
    }

#define FIXED(label, its_kind, bits)                                   \
    {                                                                  \
        .name = (label), .kind = BUS_FIELD_##its_kind, .width = (bits) \
    }
#define AS_LINE(label, its_kind, line)                                  \
    {                                                                   \
        .name = (label), .kind = BUS_FIELD_##its_kind, .width = (line), \
        .width_kind = WIDTH_OF_LINE                                     \
    }
#define AS_SETTING(label, setting, line)                              \
    {                                                                 \
        (label), BUS_FIELD_WORDS, (setting), WIDTH_OF_SETTING, (line) \
    }
#define COMMON_FIELDS                                                           \
    FIXED("busy", LEVEL, 1), FIXED("done", PULSE, 1), FIXED("error", PULSE, 4), \
        FIXED("index", LIVE, 32)
#define AXI_FIELDS(data)                                                                \
    COMMON_FIELDS, AS_LINE("data", LIVE, data), AS_LINE("address", HEX, AXI_A_ADDRESS), \
        AS_LINE("id", HEX, AXI_A_ID), FIXED("beats", COUNT, 16), FIXED("pending", GAUGE, 16)

/* clang-format off */
const struct bus_info bus_table[] = {
    {
        .name = "uart",
        .summary = "a frame of an asynchronous serial line",
        .opcode = ISA_UART,
        .lines = { PLACED("RX") },
        .settings = {
            { .name = "baud", .kind = BUS_SETTING_RATE, .required = true },
            { .name = "bits", .kind = BUS_SETTING_NUMBER, .preset = "8", .least = 1, .most = 32 },
            { .name = "parity", .kind = BUS_SETTING_CHOICE, .preset = "none",
              .choices = { "none", "even", "odd" } },
        },
        .fields = { COMMON_FIELDS, AS_SETTING("data", UART_BITS, 0) },
        .timings = { "bit" },
    },
    {
        .name = "spi",
        .summary = "the words that are clocked while a device is selected",
        .opcode = ISA_SPI,
        .lines = { PLACED("CLK"), NAMED("mosi", 1), NAMED("miso", 1), NAMED("select", 1) },
        .settings = {
            { .name = "mode", .kind = BUS_SETTING_NUMBER, .preset = "0", .most = 3 },
            { .name = "bits", .kind = BUS_SETTING_NUMBER, .preset = "8", .least = 1, .most = 64 },
            { .name = "first", .kind = BUS_SETTING_CHOICE, .preset = "msb",
              .choices = { "msb", "lsb" } },
            { .name = "idle", .kind = BUS_SETTING_TIME },
            { .name = "setup", .kind = BUS_SETTING_TIME, .limit = true },
            { .name = "hold", .kind = BUS_SETTING_TIME, .limit = true },
            { .name = "clock", .kind = BUS_SETTING_RATE, .limit = true },
        },
        .fields = { COMMON_FIELDS, AS_SETTING("mosi", SPI_BITS, SPI_MOSI),
                    AS_SETTING("miso", SPI_BITS, SPI_MISO) },
        .timings = { "setup", "hold", "clock" },
    },
    {
        .name = "i2c",
        .summary = "a message, from a START to the next START or STOP",
        .opcode = ISA_I2C,
        .lines = { PLACED("SCL"), PLACED("SDA") },
        .fields = { COMMON_FIELDS, FIXED("data", WORDS, 8), FIXED("address", HEX, 7),
                    FIXED("read", FLAG, 1) },
        .keys = { I2C_ADDRESS },
        .timings = { "clock", "tLOW", "tHIGH", "tHD;STA", "tSU;STA", "tSU;DAT", "tSU;STO", "tBUF" },
    },
    {
        .name = "can",
        .summary = "a classic or FD frame",
        .opcode = ISA_CAN,
        .lines = { PLACED("RX") },
        .settings = {
            { .name = "bitrate", .kind = BUS_SETTING_RATE, .required = true },
            { .name = "data_bitrate", .kind = BUS_SETTING_RATE },
        },
        .fields = { COMMON_FIELDS, FIXED("data", WORDS, 8), FIXED("id", HEX, 29),
                    FIXED("extended", FLAG, 1), FIXED("remote", FLAG, 1), FIXED("fd", FLAG, 1) },
        .keys = { CAN_ID },
        .timings = { "bit", "data_bit" },
    },
    {
        .name = "onewire",
        .summary = "a reset, and the bytes up to the next",
        .opcode = ISA_ONEWIRE,
        .lines = { PLACED("W") },
        .settings = { { .kind = BUS_SETTING_RATE, .preset = "1MHz", .required = true } },
        .fields = { COMMON_FIELDS, FIXED("data", WORDS, 8), FIXED("presence", FLAG, 1) },
    },
    {
        .name = "stream",
        .summary = "a packet of a valid/ready handshake, or without `last` a beat",
        .opcode = ISA_STREAM,
        .clocked = true,
        .lines = { NAMED("clock", 1), PLACED("VALID"), PLACED("READY"), NAMED("last", 1),
                   NAMED("data", BUS_DATA_BITS_MAX) },
        .fields = { COMMON_FIELDS, AS_LINE("data", WORDS, STREAM_DATA), FIXED("beats", COUNT, 32),
                    FIXED("stalls", COUNT, 32), FIXED("beat", LEVEL, 1), FIXED("stall", LEVEL, 1) },
    },
    {
        .name = "apb",
        .summary = "an access, from its setup cycle to `pready`",
        .opcode = ISA_APB,
        .clocked = true,
        .lines = { NAMED("clock", 1), HANDSHAKE("psel"), HANDSHAKE("penable"),
                   PREFIXED("pready", 1), PREFIXED("paddr", 64), PREFIXED("pwrite", 1),
                   PREFIXED("pslverr", 1), PREFIXED("pwdata", 64), PREFIXED("prdata", 64) },
        .fields = { COMMON_FIELDS, AS_LINE("data", WORDS, APB_PWDATA),
                    AS_LINE("address", HEX, APB_PADDR), AS_LINE("read", FLAG, APB_PWRITE) },
        .keys = { APB_ADDRESS },
    },
    {
        .name = "axi_read",
        .summary = "an AXI4 or AXI4-Lite read, from its address to its last beat",
        .opcode = ISA_AXI_READ,
        .clocked = true,
        .lines = { NAMED("clock", 1), HANDSHAKE("arvalid"), HANDSHAKE("arready"),
                   PREFIXED("araddr", 64), PREFIXED("arid", 64), PREFIXED("arlen", 8),
                   HANDSHAKE("rvalid"), HANDSHAKE("rready"), PREFIXED("rid", 64),
                   PREFIXED("rresp", 4), PREFIXED("rlast", 1), NAMED("reset", 1),
                   PREFIXED("rdata", BUS_DATA_BITS_MAX) },
        .fields = { AXI_FIELDS(AXI_RDATA) },
        .keys = { AXI_ID, AXI_ADDRESS },
    },
    {
        .name = "axi_write",
        .summary = "an AXI4 or AXI4-Lite write, from its address to its response",
        .opcode = ISA_AXI_WRITE,
        .clocked = true,
        .lines = { NAMED("clock", 1), HANDSHAKE("awvalid"), HANDSHAKE("awready"),
                   PREFIXED("awaddr", 64), PREFIXED("awid", 64), PREFIXED("awlen", 8),
                   HANDSHAKE("bvalid"), HANDSHAKE("bready"), PREFIXED("bid", 64),
                   PREFIXED("bresp", 4), PREFIXED("wlast", 1), NAMED("reset", 1),
                   HANDSHAKE("wvalid"), HANDSHAKE("wready"), PREFIXED("wdata", BUS_DATA_BITS_MAX) },
        .fields = { AXI_FIELDS(AXI_WDATA) },
        .keys = { AXI_ID, AXI_ADDRESS },
    },
};
/* clang-format on */

const size_t bus_table_size = COUNT_OF(bus_table);
