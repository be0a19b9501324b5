#!/usr/bin/env pdu
# The CPU load and the interrupt latency of firmware.c, while simavr runs it:
#
#   avr-gcc -mmcu=atmega328p -DF_CPU=8000000 -Os -idirafter /usr/include -o firmware.elf firmware.c
#   mkfifo firmware.vcd
#   simavr firmware.elf & pdu run load.mp firmware.vcd

signal load = busy | handler

loop
  let latency = spectrum(pending, 1s, to: handler)
  print format("load %.1f%%, %d interrupts, latency %s on average and %s at worst",
               100 * duty(load), latency.count, round(latency.mean, 100ns), round(latency.max, 100ns))
end
