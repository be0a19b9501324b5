#: test:
print "too early"
let seen = {}
func explain(s) print s.p98, s.maximum_of_all end
when value(max(count)) > 1ms do print 1 end
every 1h do
  explain(spectrum(pulse, to: ack))
  for w in wordmap(count) do seen[w.value] += w.cuont end
  if pulses(pulse) then sqrt("2") end
  print activity([pulse, ack]).duty, "took " + now, date().hours
end
#! t.mp:3:23: this record has no "p98"; did you mean p9
#! t.mp:3:30: this record has no "maximum_of_all"; its fields are type signal
#! t.mp:4:6: > does not take a number and a time
#! t.mp:7:47: this record has no "cuont"; did you mean count?
#! t.mp:8:6: a condition must be true or false, not a number
#! t.mp:8:30: this must be a number, not a string
#! t.mp:9:9: only a record has fields, and this is a list
#! t.mp:9:38: + does not take a string and a time
#! t.mp:9:53: a date has no "hours"
#= 2

#: test:
print "too early"
let m = start spectrum(pulse)
let l = []
sleep 1h
print m.max, stop(m).max > 5, l["a"], format("%d %d", 1), percentile(l, 99)
for x in now do sleep len(l) end
print spectrum(pulse, 1ms, clock: ack).max > 1ms
#! t.mp:5:7: this measurement is still running; write stop(m).max
#! t.mp:5:14: > does not take a time and a number
#! t.mp:5:31: a list's index is a whole number, and this is a string
#! t.mp:5:39: the pattern asks for more values
#! t.mp:5:59: a percentile is a share from 0% to 100%
#! t.mp:6:10: a for loop takes a list, a map or a range
#! t.mp:6:23: this must be a time, such as 5ms, not a number
#! t.mp:7:7: > does not take a number and a time
#= 2

#: test:
print "too early"
sleep 1h
print value(pulse), pulses(max(count)), spectrum(pulse, 1s, to: ack, pair: "last")
func slowest(s) return spectrum(s).max end
#! t.mp:3:7: "pulse" is a signal; see duty()
#! t.mp:3:21: "max(count)" is a sensor; see value()
#! t.mp:3:41: --pair: "last" is not one of
#! t.mp:4:33: every interval is measured from the start
#= 2

#: test:
bus console = uart(pulse, baud: 9600)
on console do print transfer.lenght end
#! this record has no "lenght"; did you mean length?
#= 2

#: test:
# All of this works, and must not be refused.
let total = 0
let best = none
let period = 0
let any = 1
let l = [1]
func show(x, is_time)
  if not is_time then return x + 1 end
  return x + 1ms
end
func put(list) list[0] = 2ms end
let s = spectrum(pulse, 1ms, duty: true)
let a = activity(max(count), 1ms)
total += a.length
if best == none or best > total then best = total end
if period > 0 then print total / period end
if a.unit == "cycles" then print a.length > 5 end
put(l)
let more = []
let other = none
for x in more do wait x end
if other != none then spectrum(pulse, 1ms, to: other, bin: other) end
print total > 0, show(1, false), l[0] > 1ms, s.max < 1, a.value, any + 1
any = "one"
print any + "!"
#> true 2 true true 255 2
#> one!

#: test:
if now > 0 then
  print 1
else if now == 0 then
  print 2
end
#! t.mp:3:1: an "end" is missing, and "else if" needs one of its own; write elif
#= 2

#: test:
if now > 0 then print 1 else if now == 0 then print 2 end end
#> 2

#: test:
print 1e999
#! t.mp:1:7: this is out of a number's range
#= 2

#: test:
let m = {}
m["a"] *= 2
#! the map does not have this key yet
#= 2

#: test:
let m = {"a": []}
m["a"] += [m]
#! a map cannot hold itself
#= 2

#: test:
print {[1]: 2}
#! a list cannot be a key
#= 2
