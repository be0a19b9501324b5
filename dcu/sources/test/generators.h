/*
 * The transmitters of the test module, one for each bus. They are written from the buses'
 * specifications and share nothing with the decoders, so that each checks the other.
 *
 * Each draws one transfer from the pen's time on, returns the tick at which that transfer starts,
 * and leaves the pen where the next may start. A bus's lines must be at rest before its first
 * transfer: pen_set_word(pen, 0, BUS_LINES, BUS_REST). In a description, all zeros is faultless.
 */
#pragma once

#include "dcu/sources/test/wave.h"

enum { UART_DRAWN_LINES = 1, UART_REST = 1 };

struct uart_frame {
    uint64_t data;
    unsigned bits; /* 0 means 8 */
    char parity;   /* 'E', 'O', or 0 for none */
    bool bad_parity, bad_stop;
};

uint64_t generate_uart(struct pen *pen, const struct uart_frame *frame);
/* As 8N1, with no pauses. */
void generate_uart_text(struct pen *pen, const char *text);

/* The select is low during a transfer. In modes 2 and 3 the clock rests high. */
enum { SPI_DRAWN_CLOCK, SPI_DRAWN_MOSI, SPI_DRAWN_MISO, SPI_DRAWN_CS, SPI_DRAWN_LINES };
#define SPI_REST(mode) (1U << SPI_DRAWN_CS | ((mode) >= 2 ? 1U << SPI_DRAWN_CLOCK : 0))

struct spi_exchange {
    const uint64_t *mosi, *miso;
    size_t count;
    unsigned mode;
    unsigned bits; /* 0 means 8 */
    bool lsb_first;
    unsigned spare_bits; /* clocked after the last whole word */
    double pause;        /* between words, in bits */
};

uint64_t generate_spi(struct pen *pen, const struct spi_exchange *exchange);

/* A bit must be at least 4 ticks long. */
enum { I2C_DRAWN_SCL, I2C_DRAWN_SDA, I2C_DRAWN_LINES, I2C_REST = 3 };

struct i2c_message {
    uint8_t address;
    bool read;
    const uint8_t *data;
    size_t count;
    bool refused;   /* the last byte, which without data is the address, is not acknowledged */
    bool no_stop;   /* the next message follows with a repeated START */
    double stretch; /* bits for which the target holds SCL low after each byte */
};

uint64_t generate_i2c(struct pen *pen, const struct i2c_message *message);

/* The bus must rest for 11 bits before the first frame. */
enum { CAN_DRAWN_LINES = 1, CAN_REST = 1 };

enum can_damage { CAN_INTACT, CAN_BAD_STUFF, CAN_BAD_FORM, CAN_BAD_CRC, CAN_NO_ACK };

struct can_message {
    uint32_t id;
    bool extended, remote, fd, passive;
    const uint8_t *data; /* not read for a remote frame */
    size_t count;        /* to 8; in an FD frame also 12, 16, 20, 24, 32, 48 or 64 */
    double data_bit;     /* ticks of a bit in an FD frame's fast part; 0 for no switch */
    enum can_damage damage;
};

uint64_t generate_can(struct pen *pen, const struct can_message *message);

/* The pen's bit is a microsecond. */
enum { ONEWIRE_DRAWN_LINES = 1, ONEWIRE_REST = 1 };

struct onewire_session {
    const uint8_t *data;
    size_t count;
    bool absent; /* no device answers the reset */
};

uint64_t generate_onewire(struct pen *pen, const struct onewire_session *session);

/*
 * The clocked buses rest low. Line 0 is the clock: it falls as a cycle starts, when the other lines
 * change, and rises halfway. A transfer starts at such a rise. A bit must be at least 2 ticks long.
 */
void generate_cycles(struct pen *pen, unsigned count);

enum {
    STREAM_DRAWN_VALID = 1,
    STREAM_DRAWN_READY,
    STREAM_DRAWN_LAST,
    STREAM_DRAWN_DATA, /* 8 bits */
    STREAM_DRAWN_LINES = STREAM_DRAWN_DATA + 8,
};

struct stream_packet {
    const uint8_t *data;
    size_t count;
    unsigned stalls; /* cycles for which each beat waits */
    bool unstable;   /* the data changes while the first beat waits; that needs a stall */
};

uint64_t generate_stream(struct pen *pen, const struct stream_packet *packet);

enum {
    APB_DRAWN_SEL = 1,
    APB_DRAWN_ENABLE,
    APB_DRAWN_READY,
    APB_DRAWN_WRITE,
    APB_DRAWN_SLVERR,
    APB_DRAWN_ADDR, /* 16 bits, as are the data */
    APB_DRAWN_WDATA = APB_DRAWN_ADDR + 16,
    APB_DRAWN_RDATA = APB_DRAWN_WDATA + 16,
    APB_DRAWN_LINES = APB_DRAWN_RDATA + 16,
};

struct apb_access {
    uint16_t address, data;
    bool read, failed;
    unsigned waits;
};

uint64_t generate_apb(struct pen *pen, const struct apb_access *access);

/* One half of a port. Reading uses AR, and R as the answer; writing AW, W, and B as the answer. */
enum {
    AXI_DRAWN_AVALID = 1,
    AXI_DRAWN_AREADY,
    AXI_DRAWN_ANSWER_VALID,
    AXI_DRAWN_ANSWER_READY,
    AXI_DRAWN_LAST, /* RLAST or WLAST */
    AXI_DRAWN_WVALID,
    AXI_DRAWN_WREADY,
    AXI_DRAWN_RESP,                          /* 2 bits */
    AXI_DRAWN_AID = AXI_DRAWN_RESP + 2,      /* 4 bits */
    AXI_DRAWN_ANSWER_ID = AXI_DRAWN_AID + 4, /* 4 bits */
    AXI_DRAWN_LEN = AXI_DRAWN_ANSWER_ID + 4, /* 8 bits */
    AXI_DRAWN_ADDR = AXI_DRAWN_LEN + 8,      /* 16 bits */
    AXI_DRAWN_LINES = AXI_DRAWN_ADDR + 16,
};

struct axi_burst {
    uint16_t address;
    unsigned id, beats;
    unsigned response; /* 0 is OKAY, 2 SLVERR and 3 DECERR */
    unsigned stalls;   /* cycles for which the address, and each part of the answer, waits */
    bool write;
};

/*
 * The two ends of a burst are drawn apart, so that bursts can overlap and overtake. The request is
 * the address and any data to write. Both return the tick of the handshake that counts.
 */
uint64_t generate_axi_request(struct pen *pen, const struct axi_burst *burst);
uint64_t generate_axi_answer(struct pen *pen, const struct axi_burst *burst);
