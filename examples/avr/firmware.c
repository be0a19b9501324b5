/*
 * Firmware for an ATmega328P, to be measured by load.mp. A timer asks for work every millisecond.
 * The main loop shows on a pin when it is busy, and now and then it keeps interrupts off.
 */
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <stdint.h>
#include <util/delay.h>

#include <simavr/avr/avr_mcu_section.h>

/* What simavr is to trace. On a board, the handler would raise a second pin. */
AVR_MCU(F_CPU, "atmega328p");
AVR_MCU_VCD_FILE("firmware.vcd", 1000);
AVR_MCU_VCD_PORT_PIN('B', 0, "busy");
AVR_MCU_VCD_IRQ_TRACE(TIMER1_COMPA_vect_num, 0, "pending")
AVR_MCU_VCD_IRQ_TRACE(TIMER1_COMPA_vect_num, 1, "handler")

enum { TICKS = 2100, TICKS_A_FLUSH = 100 };

static volatile uint8_t due;

ISR(TIMER1_COMPA_vect)
{
    due++;
}

/* It runs into the next tick, which has to wait. */
static void flush_log(void)
{
    cli();
    _delay_us(800);
    sei();
}

int main(void)
{
    DDRB = _BV(PB0);
    TCCR1B = _BV(WGM12) | _BV(CS10);
    OCR1A = F_CPU / 1000 - 1;
    TIMSK1 = _BV(OCIE1A);
    PORTB = 0;
    sei();
    for (uint16_t tick = 1; tick <= TICKS; tick++) {
        while (!due)
            sleep_mode();
        due = 0;
        PORTB = _BV(PB0);
        _delay_us(300);
        if (tick % TICKS_A_FLUSH == 0)
            flush_log();
        PORTB = 0;
    }
    cli();
    sleep_mode(); /* which ends the simulation */
    return 0;
}
