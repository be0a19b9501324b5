/* The generators of UART, SPI, I2C (NXP UM10204) and 1-Wire (Maxim's application note 126). */
#include "dcu/sources/test/generators.h"

uint64_t generate_uart(struct pen *pen, const struct uart_frame *frame)
{
    uint64_t start = pen_tick(pen);
    unsigned bits = frame->bits ? frame->bits : 8;
    bool odd_ones = __builtin_parityll(frame->data & low_bits(bits));

    pen_hold(pen, 0, false, 1);
    for (unsigned i = 0; i < bits; i++)
        pen_hold(pen, 0, frame->data >> i & 1, 1);
    if (frame->parity)
        pen_hold(pen, 0, odd_ones ^ (frame->parity == 'O') ^ frame->bad_parity, 1);
    if (frame->bad_stop)
        pen_hold(pen, 0, false, 1);
    pen_hold(pen, 0, true, 1);
    return start;
}

void generate_uart_text(struct pen *pen, const char *text)
{
    for (; *text; text++)
        generate_uart(pen, &(struct uart_frame){ .data = (uint8_t)*text });
}

/* The data changes half a bit before the edge that samples it: a rise in modes 0 and 3. */
static void spi_bit(struct pen *pen, unsigned mode, bool mosi, bool miso)
{
    bool sampling = mode == 0 || mode == 3;

    pen_set(pen, SPI_DRAWN_MOSI, mosi);
    pen_set(pen, SPI_DRAWN_MISO, miso);
    pen_hold(pen, SPI_DRAWN_CLOCK, !sampling, 0.5);
    pen_hold(pen, SPI_DRAWN_CLOCK, sampling, 0.5);
    pen_set(pen, SPI_DRAWN_CLOCK, mode >= 2);
}

uint64_t generate_spi(struct pen *pen, const struct spi_exchange *exchange)
{
    uint64_t start = pen_tick(pen);
    unsigned bits = exchange->bits ? exchange->bits : 8;

    pen_hold(pen, SPI_DRAWN_CS, false, 1);
    for (size_t word = 0; word < exchange->count; word++) {
        pen->now += word > 0 ? exchange->pause * pen->bit : 0;
        for (unsigned i = 0; i < bits; i++) {
            unsigned place = exchange->lsb_first ? i : bits - 1 - i;

            spi_bit(pen, exchange->mode, exchange->mosi[word] >> place & 1,
                    exchange->miso[word] >> place & 1);
        }
    }
    for (unsigned i = 0; i < exchange->spare_bits; i++)
        spi_bit(pen, exchange->mode, true, false);
    pen->now += pen->bit;
    pen_hold(pen, SPI_DRAWN_CS, true, 1);
    return start;
}

/* SCL is low for longer than it is high, as the fast mode asks. SDA changes while it is low. */
static void i2c_bit(struct pen *pen, bool level)
{
    pen_hold(pen, I2C_DRAWN_SCL, false, 0.25);
    pen_hold(pen, I2C_DRAWN_SDA, level, 0.3);
    pen_hold(pen, I2C_DRAWN_SCL, true, 0.45);
}

static void i2c_byte(struct pen *pen, unsigned byte, bool acknowledged, double stretch)
{
    for (unsigned i = 8; i-- > 0;)
        i2c_bit(pen, byte >> i & 1);
    i2c_bit(pen, !acknowledged);
    pen_hold(pen, I2C_DRAWN_SCL, false, stretch);
}

uint64_t generate_i2c(struct pen *pen, const struct i2c_message *message)
{
    uint64_t start = pen_tick(pen);
    /* A controller ends a read by not acknowledging the last byte. */
    bool last_acknowledged = !message->refused && !(message->read && message->count > 0);

    pen_hold(pen, I2C_DRAWN_SDA, false, 0.5);
    i2c_byte(pen, (unsigned)message->address << 1 | message->read,
             message->count > 0 || last_acknowledged, message->stretch);
    for (size_t i = 0; i < message->count; i++)
        i2c_byte(pen, message->data[i], i + 1 < message->count || last_acknowledged,
                 message->stretch);
    i2c_bit(pen, message->no_stop);
    pen->now += 0.05 * pen->bit;
    if (!message->no_stop)
        pen_hold(pen, I2C_DRAWN_SDA, true, 1);
    return start;
}

static void onewire_pulse(struct pen *pen, double low_us, double high_us)
{
    pen_hold(pen, 0, false, low_us);
    pen_hold(pen, 0, true, high_us);
}

uint64_t generate_onewire(struct pen *pen, const struct onewire_session *session)
{
    uint64_t start = pen_tick(pen);

    onewire_pulse(pen, 500, 30);
    pen_hold(pen, 0, session->absent, 120);
    pen_hold(pen, 0, true, 350);
    for (size_t i = 0; i < 8 * session->count; i++)
        if (session->data[i / 8] >> i % 8 & 1)
            onewire_pulse(pen, 6, 64);
        else
            onewire_pulse(pen, 60, 10);
    return start;
}
