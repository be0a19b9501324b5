#!/usr/bin/env pdu
# Resets a board whose heartbeat has stopped. Line 17 has the heartbeat, and 22 drives its /RESET:
#
#   pdu run examples/reset.mp gpio:gpiochip0:17,22,output=1 --interval 100ms

signal heartbeat = "17"
signal not_reset = "22"

let resetting = false

when pulses(heartbeat) == 0 for 1s do
  alert "no heartbeat for a second; resetting the board"
  resetting = set not_reset to 0
  expect resetting, "the reset line cannot be driven"
end

when resetting for 200ms do
  resetting = not set not_reset to 1
end
