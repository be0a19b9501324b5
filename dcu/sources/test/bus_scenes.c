/* A source for each bus alone, whose traffic isa/selftest.h tells. */
#include <string.h>

#include "dcu/sources/test/generators.h"
#include "dcu/sources/test/scene.h"
#include "isa/selftest.h"

enum { ROUND = PATTERN_ROUND_US * SCENE_US, LEAD = 100 * SCENE_US, CYCLE = 10 * SCENE_US };

/* What one round carries. */
struct payload {
    uint8_t bytes[PATTERN_WORDS];
    uint64_t words[PATTERN_WORDS], inverses[PATTERN_WORDS];
    uint8_t address;
};

static struct payload payload_of(uint64_t round)
{
    struct payload payload = { .address = pattern_address(round) };

    for (size_t i = 0; i < PATTERN_WORDS; i++) {
        payload.words[i] = payload.bytes[i] = pattern_byte(round * PATTERN_WORDS + i);
        payload.inverses[i] = payload.words[i] ^ 0xff;
    }
    return payload;
}

static struct pen pen_at(struct wave *wave, double hertz)
{
    return (struct pen){ .wave = wave, .now = LEAD, .bit = SCENE_HERTZ / hertz };
}

static void draw_uart(struct wave *wave, uint64_t round)
{
    struct pen pen = pen_at(wave, 115200);

    for (size_t i = 0; i < PATTERN_WORDS; i++)
        generate_uart(&pen, &(struct uart_frame){ .data = payload_of(round).words[i] });
}

static void draw_spi(struct wave *wave, uint64_t round)
{
    struct pen pen = pen_at(wave, 1e6);
    struct payload payload = payload_of(round);

    generate_spi(&pen,
                 &(struct spi_exchange){ payload.words, payload.inverses, .count = PATTERN_WORDS });
}

static void draw_i2c(struct wave *wave, uint64_t round)
{
    struct pen pen = pen_at(wave, 100e3);
    struct payload payload = payload_of(round);

    generate_i2c(&pen, &(struct i2c_message){ payload.address, round % 2, payload.bytes,
                                              .count = PATTERN_WORDS });
}

static void draw_can(struct wave *wave, uint64_t round)
{
    struct pen pen = pen_at(wave, 500e3);
    struct payload payload = payload_of(round);
    bool fd = round % 4 == 3;

    generate_can(&pen, &(struct can_message){ .id = payload.address,
                                              .fd = fd,
                                              .data = payload.bytes,
                                              .count = PATTERN_WORDS,
                                              .data_bit = fd ? pen.bit / 4 : 0 });
}

static void draw_onewire(struct wave *wave, uint64_t round)
{
    struct pen pen = pen_at(wave, 1e6);
    struct payload payload = payload_of(round);

    generate_onewire(&pen, &(struct onewire_session){ payload.bytes, .count = PATTERN_WORDS });
}

/* The clock runs through the whole round, and the transfer is drawn over it. */
static struct pen clocked_pen(struct wave *wave)
{
    generate_cycles(&(struct pen){ .wave = wave, .bit = CYCLE }, ROUND / CYCLE);
    return (struct pen){ .wave = wave, .now = LEAD, .bit = CYCLE };
}

static void draw_stream(struct wave *wave, uint64_t round)
{
    struct pen pen = clocked_pen(wave);
    struct payload payload = payload_of(round);

    generate_stream(&pen, &(struct stream_packet){ payload.bytes, PATTERN_WORDS,
                                                   .stalls = (unsigned)(round % 3) });
}

static void draw_apb(struct wave *wave, uint64_t round)
{
    struct pen pen = clocked_pen(wave);
    struct payload payload = payload_of(round);

    for (unsigned i = 0; i < PATTERN_WORDS; i++)
        generate_apb(
            &pen, &(struct apb_access){ payload.address, payload.bytes[i], round % 2, .waits = i });
}

static void draw_axi(struct wave *wave, uint64_t round, bool write)
{
    struct pen pen = clocked_pen(wave);
    struct axi_burst burst = { pattern_address(round), round % 16, PATTERN_WORDS,
                               .stalls = (unsigned)(round % 3), .write = write };

    generate_axi_request(&pen, &burst);
    generate_cycles(&pen, (unsigned)(round % 7));
    generate_axi_answer(&pen, &burst);
}

static void draw_axi_read(struct wave *wave, uint64_t round)
{
    draw_axi(wave, round, false);
}

static void draw_axi_write(struct wave *wave, uint64_t round)
{
    draw_axi(wave, round, true);
}

#define WIRE(text, line)             \
    {                                \
        .name = (text), .id = (line) \
    }
#define WORD(text, line, width)                                         \
    {                                                                   \
        .name = (text), .id = (line), .vector = true, .left = (width)-1 \
    }

static const struct scene scenes[] = {
    { "uart", { WIRE("TX", 0) }, UART_REST, ROUND, draw_uart, "" },
    { "spi",
      { WIRE("SCK", SPI_DRAWN_CLOCK), WIRE("MOSI", SPI_DRAWN_MOSI), WIRE("MISO", SPI_DRAWN_MISO),
        WIRE("CS", SPI_DRAWN_CS) },
      SPI_REST(0),
      ROUND,
      draw_spi,
      "" },
    { "i2c",
      { WIRE("SCL", I2C_DRAWN_SCL), WIRE("SDA", I2C_DRAWN_SDA) },
      I2C_REST,
      ROUND,
      draw_i2c,
      "" },
    { "can", { WIRE("RX", 0) }, CAN_REST, ROUND, draw_can, "" },
    { "onewire", { WIRE("DQ", 0) }, ONEWIRE_REST, ROUND, draw_onewire, "" },
    { "stream",
      { WIRE("clk", 0), WIRE("tvalid", STREAM_DRAWN_VALID), WIRE("tready", STREAM_DRAWN_READY),
        WIRE("tlast", STREAM_DRAWN_LAST), WORD("tdata", STREAM_DRAWN_DATA, 8) },
      0,
      ROUND,
      draw_stream,
      "" },
    { "apb",
      { WIRE("clk", 0), WIRE("apb_psel", APB_DRAWN_SEL), WIRE("apb_penable", APB_DRAWN_ENABLE),
        WIRE("apb_pready", APB_DRAWN_READY), WIRE("apb_pwrite", APB_DRAWN_WRITE),
        WIRE("apb_pslverr", APB_DRAWN_SLVERR), WORD("apb_paddr", APB_DRAWN_ADDR, 16),
        WORD("apb_pwdata", APB_DRAWN_WDATA, 16), WORD("apb_prdata", APB_DRAWN_RDATA, 16) },
      0,
      ROUND,
      draw_apb,
      "" },
    { "axi_read",
      { WIRE("clk", 0), WIRE("axi_arvalid", AXI_DRAWN_AVALID),
        WIRE("axi_arready", AXI_DRAWN_AREADY), WORD("axi_araddr", AXI_DRAWN_ADDR, 16),
        WORD("axi_arid", AXI_DRAWN_AID, 4), WORD("axi_arlen", AXI_DRAWN_LEN, 8),
        WIRE("axi_rvalid", AXI_DRAWN_ANSWER_VALID), WIRE("axi_rready", AXI_DRAWN_ANSWER_READY),
        WIRE("axi_rlast", AXI_DRAWN_LAST), WORD("axi_rid", AXI_DRAWN_ANSWER_ID, 4),
        WORD("axi_rresp", AXI_DRAWN_RESP, 2) },
      0,
      ROUND,
      draw_axi_read,
      "" },
    { "axi_write",
      { WIRE("clk", 0), WIRE("axi_awvalid", AXI_DRAWN_AVALID),
        WIRE("axi_awready", AXI_DRAWN_AREADY), WORD("axi_awaddr", AXI_DRAWN_ADDR, 16),
        WORD("axi_awid", AXI_DRAWN_AID, 4), WORD("axi_awlen", AXI_DRAWN_LEN, 8),
        WIRE("axi_wvalid", AXI_DRAWN_WVALID), WIRE("axi_wready", AXI_DRAWN_WREADY),
        WIRE("axi_wlast", AXI_DRAWN_LAST), WIRE("axi_bvalid", AXI_DRAWN_ANSWER_VALID),
        WIRE("axi_bready", AXI_DRAWN_ANSWER_READY), WORD("axi_bid", AXI_DRAWN_ANSWER_ID, 4),
        WORD("axi_bresp", AXI_DRAWN_RESP, 2) },
      0,
      ROUND,
      draw_axi_write,
      "" },
};

const struct scene *bus_scene(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        if (strcmp(scenes[i].name, name) == 0)
            return &scenes[i];
    return NULL;
}
