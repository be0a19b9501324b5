# The tasks of rtos.vcd. Its scheduler writes the running task's number to three pins, one after
# the other, so the word is filtered: a value counts once it has stood for 1 us.
word task = filter({T2,T1,T0}, 1us) names 0:idle 1:net 2:ui 3:logger 4:motor 7:isr

spectrum task --worst 5
