#: test:
snapshot "x.vcd" of [] before 1us after 1us
#! t.mp:1:1: a snapshot has from 1 to
#= 2

#: test:
print "too early"
if true then
  print 1 +
end
#! t.mp:3:12: expected a value, not the end of the line
#!     3 |   print 1 +
#!       |            ^
#= 2

#: test:
for i in 1..2 do
  if i = 1 then print i end
#! t.mp:2:8: expected "then", not "="; to compare, write ==
#= 2

#: test:
loop
  while true do
  end
#! expected "end" to close the "loop" of line 1, not the end of the program
#= 2

#: test:
pritn "x"
#! no statement starts with "pritn"; did you mean print?
#= 2

#: test:
print "open
#! t.mp:1:7: this string is not closed on its line
#= 2

#: test:
print 5mss
#! "5mss" is not a time
#= 2

#: test:
let total = 0
print "too early"
wait puls
print totl
sleep 5
if pulse then print 1 end
wait count
print late
let late = 1
#! t.mp:3:6: there is no signal "puls"; the nearest is "pulse"
#! t.mp:4:7: there is no signal "totl"; did you mean the variable total?
#! t.mp:5:7: this must be a time, such as 5ms, not a number
#! t.mp:6:4: a condition must be true or false, not a signal
#! t.mp:7:6: "count" is a word of 8 bits where a signal must stand
#! t.mp:8:7: "late" is used before its let
#= 2

#: test:
func f(a) return a end
f(1, 2)
sqr(4)
x = 1
break
1 == 2
spectrum(pulse, 1s, bins: 4)
level()
if true then func g() end end
#! t.mp:2:1: f takes 1 argument, not 2
#! t.mp:3:1: there is no function "sqr"; did you mean sqrt?
#! t.mp:4:1: there is no variable "x"
#! t.mp:5:1: this is in no loop
#! t.mp:6:1: this value is not used; to assign, write one =
#! t.mp:7:21: spectrum takes no "bins"
#! t.mp:8:1: something is missing here; write level(SIGNAL)
#! t.mp:9:14: functions and rules stand at the top level
#= 2

#: test:
func pause() sleep 1ms end
on pulse do pause() end
#! t.mp:2:13: a rule takes no time, and pause can move the cursor
#= 2

#: test:
signal s = pulse & & ack
#! t.mp:1:12:
#= 2

#: test:
signal s = pulse & nowhere
#! t.mp:1:12: there is no signal "nowhere"
#= 2

#: test:
func inner(x) return x + 1 end
func outer() return inner([now, 1][0]) end
finally do print "never" end
print "before"
outer()
#> before
#! t.mp:1:22: + does not take a time and a number; give the number a unit
#!   in inner, called at t.mp:2:21
#!   in outer, called at t.mp:5:1
#= 2

#: test:
let n = 1
if n then print n end
#! t.mp:2:4: a condition must be true or false, not a number
#= 2

#: test:
let zero = 0
print 1ms / zero
#! this divides by zero
#= 2

#: test:
print activity(pulse, 1us).value
#! this record has no "value"; its fields are type signal
#= 2

#: test:
let i = 9
wait signal("walk[{i}]")
#! t.mp:2:1: there is no signal "walk[9]"
#= 2

#: test:
every 1ms do print later end
sleep 2ms
let later = 1
#! "later" has no value yet
#= 2

#: test:
every 1ns do print now end
#! t.mp:1:7: this is shorter than the source's tick; give 1 µs or more
#= 2

#: test: --clock pulse
sleep 1ms
#! t.mp:1:7: time counts in cycles here
#= 2

#: test:
set pulse to 1
#! the source has no output "pulse"
#= 2

#: test: --restricted
print "too early"
exec ["true"]
write_file("x", 1)
print read_file("/etc/passwd")
snapshot "x.vcd" before 1us after 1us
record "x.dsk"
set pulse to 1
#! t.mp:2:1: exec is not allowed under --restricted
#! t.mp:3:1: write_file is not
#! t.mp:4:7: read_file is not
#! t.mp:5:1: snapshot is not
#! t.mp:6:1: record is not
#! t.mp:7:1: set is not
#= 2

#: test: --restricted
order "record x.dsk"
#! t.mp:1:1: "record" needs the console
#= 2

#: test:
func down(n) return down(n + 1) end
down(0)
#! calls are nested too deep
#!   in down, called at t.mp:1:21 (9998 times)
#= 2

#: test:
let s = "x"
loop s = s + s end
#! would pass the limit of 256 MiB
#= 2

#: test:
let a = []
loop a = [a] end
#! would pass the limit of 256 MiB
#= 2

#: test:
let a = [1]
append(a, [a])
#! a list cannot hold itself
#= 2

#: test:
let a = [1]
for i in 1..60 do a = [a, a] end
print a == a
#! these lists hold more than
#= 2

#: test:
let s = pulse
loop s = s & ack end
#! a program may hold 32768 different signals, of 8192 bytes each
#= 2

#: test: --for 1s --interval 1ms
when pulses(pulse) do print now end
#! t.mp:1:6: a condition must be true or false, not a number
#= 2
