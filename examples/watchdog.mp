#!/usr/bin/env pdu
# Saves the waveforms around each interrupt that waits too long for its handler:
#
#   pdu run examples/watchdog.mp examples/interrupts.vcd -- 40us

let limit = 50us
let requests = 0
let late = 0

if len(args) > 0 then limit = time(args[0]) end
if limit == none then
  print "{args[0]} is no time; write one such as 40us"
  exit 2
end

finally do
  print "{late} of {requests} requests waited longer than {limit}"
  expect late == 0, "interrupt latency is over the limit"
end

loop
  wait irq
  requests += 1
  let began = now
  if not wait isr within limit then
    late += 1
    alert "no handler for the request of {began}; see late-{late}.vcd"
    snapshot "late-{late}.vcd" of [irq, isr] before 2ms after 1ms
  end
end
