; A watchdog for the DCU's program monitor: it marks each interrupt that is not served in time.
;
;     pdu asm examples/watchdog.s examples/interrupts.vcd
;
; "mark 1" is a deadline that passed, and "mark 2" is when the handler came after all. At the end
; of the source the timer sends the spectrum of all delays. "pdu help instructions" lists the set.

        connect n2, "irq"       ; n0 and n1 are always low and high; ours start at n2
        connect n3, "isr"
        delays  u0, n2, n3      ; a timer, from each rise of irq to the next rise of isr
        bins    u0, 0, 1us      ; its 32 bins start at 0, and are 1 us wide
        start   u0, 0           ; one interval, until the source ends

idle:   wait    n2, never       ; measure up to the next request
        unless  done            ; the flag is clear only if the source ended first
        wait    n3, 20us        ; the handler, or the time-out
        if      idle            ; it came in time
        ended   done            ; a capture that stops short proves nothing
        mark    1
        wait    n3, never
        unless  done
        mark    2
        jump    idle

done:   halt
