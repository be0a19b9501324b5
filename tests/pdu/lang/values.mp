#: test:
print 1 + 2 * 3, (1 + 2) * 3, 7 / 2, 6 / 3, -7 mod 3, 7.5 mod 2, 1e3, 1_000, 0b101, 40%
#> 7 9 3.5 2 2 1.5 1000 1000 5 0.4
print 0xffffffffffffffff, 0xffffffffffffffff - 1 == 0xffffffffffffffff, 6 & 3 | 8 ^ 1, (1 << 64) - 1
#> 18446744073709551615 false 11 18446744073709551615
print floor(0.3, 0.1), ceil(0.07, 0.01), 0.3 mod 0.1
#> 0.3 0.07 0
print 0.1 + 0.2, 1 / 3, 2.0, 1e19 * 1e19 * 1e10
#> 0.3 0.333333333333333 2 1e+48

#: test:
print 0.1s + 0.2s == 0.3s, 1h + 1fs - 1h, 1ms / 3, 3 * 1.5us, 10ms mod 3ms, -2min, 1s / 4ms
#> true 1 fs 333.333333333 µs 4.5 µs 1 ms -120 s 250
print 5 Ms, 5 uS, 2 Sec, 5 µS, 1 Min
#> 5 ms 5 µs 2 s 5 µs 60 s
print 5 ms, 5MS, 5µs, 5 µs, 0s, 1ms > 0, max(0, -1ms), abs(-1ms), round(1.26ms, 100us)
#> 5 ms 5 ms 5 µs 5 µs 0 s true 0 1 ms 1.3 ms

#: test: --resample 12MHz
sleep 1ns
print now, now * 12 == 1us
#> 83.333 ns true

#: test:
let name = "x"
print "{name}={{{1 + 1}}} {"in{name}"} \"q\" \\ # {[1, "a", none]}", "a" + "b", len("µs"), "a" < "b"
#> x={2} inx "q" \ # [1, "a", none] ab 2 true
print format("%5.2f|%-4s|%04x|%b|%+d%%|%05d", 3.14159, "é", 255, 5, 3, -4), format(1.2345ms, 1)
#>  3.14|é   |00ff|101|+3%|-0004 1.2 ms
print split(" a  b "), split("a,,b", ","), split("µs", ""), join([1, 2ms], "-")
#> ["a", "b"] ["a", "", "b"] ["µ", "s"] 1-2 ms
print number("0x10"), number(" -2.5 "), number("5%"), number("x"), time("-5 ms"), time("5")
#> 16 -2.5 0.05 none -5 ms none

#: test:
let a = [3, 1,
         2]
let b = a
let c = a + []
append(b, 9)
a[0] = a[-1] + 1
print a, c, remove(a, 1), a == [10, 2, 9], sort(c)
#> [10, 2, 9] [3, 1, 2] 1 true [1, 2, 3]
print min(c), max(4, 7), sum(c), mean(c), median([1ms, 4ms, none, 2ms, 9ms]), sum([]), max([])
#> 1 7 6 2 3 ms 0 none
print floor(-2.5), ceil(2.1), round(2.5), round(-2.5), round(17, 5), sqrt(16), exp(log(2)), cos(sin(0))
#> -3 3 3 -3 15 4 2 1

#: test:
func fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end
func loud(x) print "asked"; return x end
let total = 0
for i in 1..10 do
  if i == 3 then continue elif i > 5 then break else total += i end
end
for x in [1, 2] do let total = 0 end
for i in 2..1 do print "never" end
while total > 10 do total -= 1 end
print fib(15), total, false and loud(true), true or loud(true), not true or loud(false)
#> asked
#> 610 10 false true false

#: test: -- one --two 'th ree'
let trigger = args
let max = 1
print trigger, max(max, 2), input()
#> ["one", "--two", "th ree"] 2 none

#: test:
write_file("f.txt", 1)
append_file("f.txt", "two\nthree")
print read_lines("f.txt"), len(read_file("f.txt"))
print exec ["cat", "f.txt"], exec ["false"], exec ["no-such-command"], exec ["echo", "$HOME;", 5ms]
#> ["1", "two", "three"] 12
#> 1
#> two
#> three
#> $HOME; 5 ms
#> true false false true
#! cannot run "no-such-command"
