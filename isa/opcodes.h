/*
 * The virtual measurement instruction set, listed once. The enumeration, decoder, assembler,
 * disassembler and reference manual all derive from this table. Published codes never change; a
 * new instruction takes any free one.
 *
 * An instruction is its opcode and then its operands, one for each letter:
 *
 *   n  node, 2 bytes        u  unit, 1 or 2 bytes   k  register, 1 byte    c  channel, 1 byte
 *   p  probe, 4 bytes       a  address, 4 bytes     x  bit table, 2 bytes  q  number, 8 bytes
 *   t  ticks, 8 bytes       f  fraction of ticks, 8 + 8 bytes      r  rate in Hz, 8 + 8 bytes
 *   d  real number, 8 bytes of IEEE 754
 *   l  list of nodes, s  text, b  bytes: each a 4-byte count and the items, and always last
 */
#pragma once

#define ISA_VERSION 1

/* An opcode that starts with this byte has 16 bits. */
#define ISA_ESCAPE 0xf0
/* This byte before an instruction makes its unit 2 bytes wide. */
#define ISA_WIDE 0xf1

/* Where an instruction may stand: sent directly, stored in a program, or either. */
enum isa_place { ISA_SENT = 1, ISA_STORED = 2, ISA_EITHER = 3 };

/* What an instruction does, and so who carries it out. Its code says nothing of that. */
enum isa_class {
    ISA_CLASS_CHANNEL,    /* needs no open source */
    ISA_CLASS_SOURCE,     /* asks about the source, or steers the way through it */
    ISA_CLASS_CLOCK,      /* sets the sampling clock */
    ISA_CLASS_GATE,       /* makes a node that is a function of others' present levels */
    ISA_CLASS_MODULE,     /* makes a node with a memory */
    ISA_CLASS_NODE,       /* makes any other node */
    ISA_CLASS_PANEL,      /* acts on a node that exists */
    ISA_CLASS_UNIT,       /* makes a unit */
    ISA_CLASS_UNIT_TABLE, /* acts on a unit that exists */
    ISA_CLASS_MOVE,       /* measures on, but if stored, never past the horizon of RUN */
    ISA_CLASS_FLOW,       /* steers a stored program */
    ISA_CLASS_ACTION,     /* is carried out by the source's own thread */
};

/* clang-format off */
/*    name        code  class    place   operands  their names, and the effect */
#define ISA_OPCODES(X) \
    X(RAW,        0x01, CHANNEL, SENT,   "q",      "probes", "the next `open` reads raw samples of that many probes") \
    X(RATE,       0x02, CHANNEL, SENT,   "r",      "rate", "the sample rate of the next `open`, for input that states none") \
    X(BACKLOG,    0x03, CHANNEL, SENT,   "q",      "bytes", "how much of its past the next `open` keeps") \
    X(OPEN,       0x04, CHANNEL, SENT,   "s",      "source", "open a source on this channel") \
    X(ATTACH,     0x05, CHANNEL, SENT,   "ct",     "channel, tick", "open another channel's source, at a tick that may be in its past") \
    X(REVISIT,    0xd0, CHANNEL, SENT,   "cq",     "channel, leads", "open another channel's source as far back as it can be read; a pipe does not wait for this one, or if leads is 1, waits only for the foremost") \
    X(DESCRIBE,   0x06, SOURCE,  EITHER, "",       "", "wait until the source is open, and send a `source` record") \
    X(LIST,       0x07, SOURCE,  EITHER, "q",      "entry", "send a page of the catalogue as `probe` records, from that entry on") \
    X(CLOSE,      0x08, CHANNEL, SENT,   "",       "", "release the source, panel, units and program") \
    X(CLOCK,      0x09, CLOCK,   EITHER, "n",      "clock", "sample all probes before each rise of the node, and go on with an empty panel, where every high cycle is an event") \
    X(RESAMPLE,   0x0a, CLOCK,   EITHER, "r",      "rate", "sample all probes at that rate, and go on with an empty panel") \
    X(GRAIN,      0x0b, CHANNEL, SENT,   "q",      "rows", "the next `open` hands on at most that many samples or changes at a time") \
    X(HINT,       0x0c, CHANNEL, SENT,   "s",      "setting", "tell the next `open` what a capture does not say: an option of `pdu`, as \"threshold=1.5V\"") \
    X(CYCLES,     0x0d, CLOCK,   EITHER, "",       "", "after `clock`: send `cycle` records, which tell when its cycles were") \
    X(LOOKBACK,   0x0e, SOURCE,  SENT,   "q",      "samples", "a pipe or live source of samples keeps at least that many, unless the DCU is shared") \
    X(CONNECT,    0x10, NODE,    EITHER, "np",     "node, probe", "the node follows a probe, and is unknown while that is") \
    X(NOT,        0x11, GATE,    EITHER, "nn",     "node, a", "the node is high while a is low") \
    X(AND,        0x12, GATE,    EITHER, "nnn",    "node, a, b", "high while both are") \
    X(OR,         0x13, GATE,    EITHER, "nnn",    "node, a, b", "high while either is") \
    X(XOR,        0x14, GATE,    EITHER, "nnn",    "node, a, b", "high while they differ") \
    X(LUT,        0x15, GATE,    EITHER, "nxl",    "node, table, a b c d", "high while bit {a,b,c,d} of the table is 1") \
    X(UNKNOWN,    0x78, GATE,    EITHER, "nl",     "node, nodes", "high while any of them is unknown") \
    X(TRISTATE,   0x79, GATE,    EITHER, "nnn",    "node, a, off", "follows a while off is low, and is otherwise unknown") \
    X(RELEASE,    0x1b, PANEL,   EITHER, "n",      "node", "free a node that nothing uses") \
    X(SENSOR,     0x1c, NODE,    EITHER, "np",     "node, probe", "the node stands for a sensor: counters give its value, and as a wire it is low") \
    X(FORMULA,    0x1d, NODE,    EITHER, "nqdl",   "node, operation, number, sensors", "a sensor that is the number (0), or + - * / min or max (1 to 6) of two others' values") \
    X(BETWEEN,    0x1e, NODE,    EITHER, "nndd",   "node, sensor, least, most", "high while the sensor's last reading is within those") \
    X(STATISTIC,  0x90, NODE,    EITHER, "nqql",   "node, statistic, form, bits", "a sensor: the mean (0), least (1) or greatest (2) over time of an unsigned (0), signed (1) or real (2) word, or of one sensor's readings") \
    X(STROBED,    0x91, NODE,    EITHER, "nnqqql", "node, strobe, statistic, form, before, bits", "the same, or the sum (3), of the values at each event of the strobe (0) or the tick before (1)") \
    X(EVENTS,     0x92, NODE,    EITHER, "nnq",    "node, a, rate", "a sensor: the number of a's events (0), or that for each second or cycle (1)") \
    X(FREQUENCY,  0x93, NODE,    EITHER, "nn",     "node, a", "a sensor: a's rise-to-rise periods that end in the interval, over their length") \
    X(UNITS_OF,   0x94, NODE,    EITHER, "nnq",    "node, sensor, units", "the same sensor, whose counts name those units") \
    ISA_MODULES(X) \
    ISA_BUSES(X) \
    X(FIELD,      0x70, NODE,    EITHER, "nnqq",   "node, module, field, bit", "the node follows a bit of one of a module's fields; 0 is the least significant") \
    X(STROBE,     0x71, NODE,    EITHER, "nnq",    "node, module, field", "high at each tick at which the module gives that field") \
    X(COUNTERS,   0x20, UNIT,    EITHER, "ul",     "unit, lines", "the unit counts each line's active time and pulses") \
    X(WIDTHS,     0x21, UNIT,    EITHER, "un",     "unit, a", "the unit times a from each rise to its fall") \
    X(PERIODS,    0x22, UNIT,    EITHER, "un",     "unit, a", "the unit times a from each rise to the next") \
    X(DELAYS,     0x23, UNIT,    EITHER, "unn",    "unit, a, b", "the unit times from a rise of a to the next rise of b") \
    X(QUEUE,      0x24, UNIT,    EITHER, "unn",    "unit, a, b", "the same, pairing their events first in, first out") \
    X(BINS,       0x25, UNIT_TABLE,    EITHER, "uff",    "unit, start, width", "set a timer's 32 bins; with width 0 it chooses a round one, and without `bins` the start too") \
    X(CHANGES,    0x26, UNIT,    EITHER, "unl",    "unit, gate, bits", "the unit counts and times a word's values as it changes; most significant bit first") \
    X(BEFORE,     0x27, UNIT,    EITHER, "unnl",   "unit, gate, strobe, bits", "the unit counts a word's values at the tick before each event of the strobe") \
    X(AFTER,      0x28, UNIT,    EITHER, "unnl",   "unit, gate, strobe, bits", "the same, at the tick of the event") \
    X(WATCH,      0x29, UNIT,    EITHER, "unql",   "unit, trigger, most, lines", "the unit sends the lines' `state` at events of the trigger, at most that many an interval") \
    X(TRACE,      0x2a, UNIT,    EITHER, "ul",     "unit, lines", "the unit sends the lines' `state` at the start and at every change: a waveform") \
    X(DURATIONS,  0x2b, UNIT,    EITHER, "un",     "unit, sensor", "the unit is a timer that takes each reading as a duration") \
    X(RETAIN,     0xd8, UNIT,    EITHER, "ul",     "unit, lines", "the unit holds its lines' recent past, and what is around the timers' worst cases; each empty `excerpt` says that a quarter of it has been renewed") \
    X(TRANSFERS,  0xc0, UNIT,    EITHER, "uql",    "unit, wanted, buses", "the unit counts each bus's transfers; add 1 for it to send each, 2 to measure their timing, and 4 to `look` ahead") \
    X(CLOCKED,    0xe4, UNIT,    SENT,   "unqb",   "unit, clock, cycles, code", "the unit is as the code sets it up, on a panel of its own that samples before each rise of the clock; its intervals are in ticks (0) or cycles (1)") \
    X(BUS_TIMES,  0xc1, UNIT,    EITHER, "unqq",   "unit, bus, periods, key", "the unit times a bus's transfers, or if periods is 1 from start to start; the key is a field, or 0 for none") \
    X(SHOW_FIELD, 0xc2, UNIT_TABLE,    EITHER, "uq",     "unit, field", "as `show`, for a field of the transfer that is timed") \
    X(DWELLS,     0xa0, UNIT,    EITHER, "ul",     "unit, bits", "the unit times how long a word stays at each value, which is the key") \
    X(RETURNS,    0xa1, UNIT,    EITHER, "ul",     "unit, bits", "the same, from each change to a value until the next change to it") \
    X(DUTIES,     0xa2, UNIT,    EITHER, "un",     "unit, a", "the unit is a timer that takes the duty of each period of a, in parts of 10^15") \
    X(KEY,        0xa3, UNIT_TABLE,    EITHER, "ul",     "unit, bits", "a timer also sends a `key` spectrum for each value that the word has as a duration begins") \
    X(IDS,        0xa4, UNIT_TABLE,    EITHER, "uql",    "unit, before, bits", "a `queue` pairs by number: the first half of the bits at a request, the second at an answer; if before is 1, a tick before") \
    X(RANK,       0xa5, UNIT_TABLE,    EITHER, "uqq",    "unit, longest, shortest", "a timer sends that many durations of each interval in `listed` records") \
    X(SHOW,       0xa6, UNIT_TABLE,    EITHER, "uql",    "unit, before, bits", "each of those has this word too, as it was at its beginning or a tick before") \
    X(WAVEFORM,   0xd1, UNIT,    SENT,   "uq",     "unit, bytes", "the unit logs rows, in that much memory") \
    X(ROW,        0xd2, UNIT_TABLE,    SENT,   "uqqtl",  "unit, form, changes, grain, strobe bits", "before its start, give it a wire (0), an unsigned (1), signed (2) or real (3) word, a bus (4) or events (5); if it is busy after that many changes, it merges those within a grain") \
    X(CELLS,      0xd3, SOURCE,  SENT,   "uttqqq", "unit, start, end, row, columns, transfers", "send a row's `cells` for that time; of a bus, first its transfers, or if there are more than that many, those a column long") \
    X(FIRST,      0xd4, SOURCE,  SENT,   "uttqqq", "unit, start, end, row, rows, quarry", "measure until those rows have had a change (0), a failed transfer (1) or a rise (2) in that time, and send where the first is `found`") \
    X(LAST,       0xd5, SOURCE,  SENT,   "uttqqq", "unit, start, end, row, rows, quarry", "send where the last of those so far is `found`") \
    X(DIGEST,     0xd6, SOURCE,  SENT,   "uttq",   "unit, start, end, row", "send a `digest` of the row's transfers that ended in that time, or in a longer one around it") \
    X(START,      0x30, UNIT_TABLE,    EITHER, "uf",     "unit, interval", "start measuring at the cursor; interval 0 lasts until the unit stops") \
    X(STOP,       0x31, UNIT_TABLE,    EITHER, "u",      "unit", "end the unit's interval at the cursor, and stop it; a like timer that starts at that tick goes on with what is open") \
    X(SAMPLE,     0x32, UNIT_TABLE,    EITHER, "u",      "unit", "send the `state` of the unit's lines at the cursor") \
    X(FREE,       0x33, UNIT_TABLE,    EITHER, "u",      "unit", "drop the unit, and what it has not sent") \
    X(EXTEND,     0x34, UNIT_TABLE,    EITHER, "ul",     "unit, lines", "give counters more lines, even while they run") \
    X(PLAIN,      0xe0, UNIT_TABLE,    SENT,   "upq",    "unit, probe, count", "before their start, give counters a line for each of that many probes, the last first; these need no nodes, and their falls are counted too") \
    X(ARRAY,      0x35, UNIT_TABLE,    EITHER, "uqq",    "unit, counters, policy", "a word map counts in that many counters, and replaces by FIFO (0), LRU (1) or LFU (2)") \
    X(OVERLAPS,   0x36, UNIT_TABLE,    EITHER, "u",      "unit", "a timer of delays sends `overlap` once requests have overlapped and each has had its answer") \
    X(FOLLOW,     0x37, UNIT_TABLE,    EITHER, "u",      "unit", "a timer keeps track from the cursor on, and counts nothing; it, or a like timer, then starts with what is open") \
    X(RECALL,     0x38, UNIT_TABLE,    EITHER, "u",      "unit", "as `sample`, with the levels of the tick before the cursor") \
    X(EXCERPT,    0xd9, UNIT_TABLE,    EITHER, "uqqttq", "unit, line, width, from, to, changes", "send what the unit holds of a word of its lines around two ticks: that many changes outwards from each, and 8 times as many inwards") \
    X(SKIP,       0x40, SOURCE,  EITHER, "t",      "tick", "move to the tick without measuring, and start afresh there") \
    X(LIMIT,      0x41, SOURCE,  EITHER, "t",      "tick", "end the source at that tick, or at the cursor if that is later") \
    X(ADVANCE,    0x42, MOVE,    EITHER, "t",      "tick", "measure up to the tick") \
    X(SLEEP,      0x43, MOVE,    STORED, "t",      "ticks", "measure for that long") \
    X(NEXT,       0x44, MOVE,    STORED, "",       "", "measure until some unit's interval ends") \
    X(WAIT,       0x45, MOVE,    STORED, "nt",     "node, ticks", "measure up to the node's next event and set the flag, or for that long and clear it") \
    X(TEST,       0x46, SOURCE,  STORED, "n",      "node", "set the flag to the node's level at the cursor") \
    X(LOOK,       0x47, SOURCE,  EITHER, "",       "", "send what the watches see in the block ahead; the cursor stays") \
    X(UNTIL,      0x48, SOURCE,  SENT,   "tl",     "tick, nodes", "measure up to an event of any of the nodes, which may be at the cursor, or up to the tick") \
    X(APPROACH,   0x49, SOURCE,  EITHER, "t",      "tick", "move to the tick without telling of gaps; modules and timers keep up, and if there are none it is as quick as `skip`") \
    X(STORE,      0x50, CHANNEL, SENT,   "b",      "program", "check a program and store it, ready to run from its start") \
    X(RUN,        0x51, SOURCE,  SENT,   "t",      "horizon", "run the stored program until it halts, or would pass that tick") \
    X(JUMP,       0x52, FLOW,    STORED, "a",      "label", "go on from there") \
    X(IF,         0x53, FLOW,    STORED, "a",      "label", "jump if the flag is set") \
    X(UNLESS,     0x54, FLOW,    STORED, "a",      "label", "jump if the flag is clear") \
    X(ENDED,      0x55, FLOW,    STORED, "a",      "label", "jump if the source has ended") \
    X(SET,        0x56, FLOW,    STORED, "kq",     "register, number", "load a register") \
    X(LOOP,       0x57, FLOW,    STORED, "ka",     "register, label", "count the register down, and jump unless it has reached 0") \
    X(MARK,       0x58, SOURCE,  EITHER, "q",      "number", "send a `mark` record with the number and the cursor") \
    X(HALT,       0x59, FLOW,    STORED, "",       "", "end the program") \
    X(OUTPUT,     0x60, SOURCE,  EITHER, "pq",     "probe, level", "drive an output of a live source: now, wherever the cursor is; 0 is low") \
    X(CALL,       0x61, ACTION,  EITHER, "ps",     "probe, words", "run an actuator now, wait for it, and send an `answer`; if stored, also set the flag on success") \
    X(LEVEL,      0x62, ACTION,  EITHER, "pq",     "probe, level", "set a software probe's information level: off (0), threshold, summary or histogram (3)") \
    X(KNOWN,      0x63, SOURCE,  EITHER, "q",      "entries", "from now on `run` and `until` end before any time at which the catalogue had more entries") \
    X(TRANSITIONS, 0x98, UNIT_TABLE, EITHER, "u",    "unit", "a word map counts each change from one known value straight to another, and no times") \
    X(ECHO,     0xf001, CHANNEL, SENT,   "b",      "bytes", "send the bytes back in an `echo` record") \
    X(CHECK,    0xf002, CHANNEL, SENT,   "q",      "part", "test the kernels, tables or buffers, and send the number of failures in a `mark` record") \
    X(INJECT,   0xf003, CHANNEL, SENT,   "q",      "part", "break that part, on this channel alone and until it is closed, to prove the self-test")

/* The nodes with a memory. dcu/engine/panel/module.h says how to add one. */
#define ISA_MODULES(X) \
    X(FILTER,     0x16, MODULE,  EITHER, "nnt",    "node, a, ticks", "takes each level that a has held for that long") \
    X(LATCH,      0x17, MODULE,  EITHER, "nnn",    "node, a, b", "high from an event of a to an event of b") \
    X(SEQUENCE,   0x18, MODULE,  EITHER, "ntl",    "node, within, steps", "high for a tick when the steps have had events in order, within that many ticks") \
    X(DIVIDE,     0x19, MODULE,  EITHER, "nnq",    "node, a, n", "high for a tick at every nth event of a") \
    X(BURST,      0x1a, MODULE,  EITHER, "nnqt",   "node, a, n, ticks", "high while n events of a are younger than that") \
    X(REPEAT,     0x1f, MODULE,  EITHER, "nnqtl",  "node, strobe, n, within, bits", "high for a tick when the word has had one value at n events of the strobe, within that many ticks") \
    X(HOLD,       0x80, MODULE,  EITHER, "nnql",   "node, strobe, after, bits", "field 0 is the word as read before (0) or at (1) the strobe's latest event, and field 1 its unknown bits") \
    X(PREVIOUS,   0x81, MODULE,  EITHER, "nl",     "node, bits", "the same for the word before its latest change, or under a clock, a cycle ago") \
    X(STEADY,     0x82, MODULE,  EITHER, "ntl",    "node, ticks, bits", "the same for the latest value that the word has held for that long") \
    X(PENDING,    0x83, MODULE,  EITHER, "nnn",    "node, a, b", "field 0 counts the events of a less those of b, never below 0") \
    X(CHANGED,    0x84, MODULE,  EITHER, "nl",     "node, bits", "an event, high for a tick, at each edge of any of the bits") \
    X(RISE,       0x72, MODULE,  EITHER, "nn",     "node, a", "high for a tick at each rise of a")

/* The modules that decode a bus. isa/bus_table.c has the lines and fields of each. */
#define ISA_BUSES(X) \
    X(UART,       0xb0, MODULE,  EITHER, "nfqql",  "node, bit, bits, parity, rx", "decodes frames with no (0), even (1) or odd (2) parity") \
    X(SPI,        0xb1, MODULE,  EITHER, "nqqqtql", "node, mode, bits, lsb first, idle, widths, clk mosi miso select", "decodes SPI") \
    X(I2C,        0xb2, MODULE,  EITHER, "nl",     "node, scl sda", "decodes I2C") \
    X(CAN,        0xb3, MODULE,  EITHER, "nffl",   "node, bit, data bit, rx", "decodes classic and FD frames; a data bit of 0 is as long as the others") \
    X(ONEWIRE,    0xb4, MODULE,  EITHER, "nfl",    "node, microsecond, line", "decodes 1-Wire") \
    X(STREAM,     0xb5, MODULE,  EITHER, "nql",    "node, widths, clock valid ready last data", "decodes a valid/ready handshake") \
    X(APB,        0xb6, MODULE,  EITHER, "nql",    "node, widths, clock psel penable pready paddr pwrite pslverr pwdata prdata", "decodes APB") \
    X(AXI_READ,   0xb7, MODULE,  EITHER, "nql",    "node, widths, clock arvalid arready araddr arid arlen rvalid rready rid rresp rlast reset rdata", "decodes the reads of an AXI port") \
    X(AXI_WRITE,  0xb8, MODULE,  EITHER, "nql",    "node, widths, clock awvalid awready awaddr awid awlen bvalid bready bid bresp wlast reset wvalid wready wdata", "decodes its writes")
/* clang-format on */

#define ISA_AS_ENUM(name, code, ...) ISA_##name = (code),
enum isa_opcode { ISA_OPCODES(ISA_AS_ENUM) };

/* The machine that the instructions address. Each channel has all of it to itself. */
enum {
    ISA_CHANNELS = 256,
    ISA_NODES = 32768,
    ISA_UNITS = 4096 + 256, /* one for each display of a diskette, and more for a PDU's own use */
    ISA_REGISTERS = 16,
    ISA_LINES = 4096,           /* in one list, and so in one unit */
    ISA_PLAIN_LINES = 4194304,  /* beside those, in counters */
    ISA_WORD_BITS = 64,         /* in one word map */
    ISA_PENDING_BITS = 32,      /* in the count of `pending` */
    ISA_SEQUENCE_STEPS = 64,    /* in one sequence detector */
    ISA_BURST_RISES = 65536,    /* that one burst detector remembers */
    ISA_REPEAT_VALUES = 262144, /* that one repeat detector counts at once */
    ISA_ARRAY_COUNTERS = 65536, /* in one word map */
    ISA_RETAINED_LINES = 256,   /* in one retainer */
    ISA_EXCERPT_CHANGES = 4096, /* outwards, in one excerpt */
    ISA_RAW_PROBES = 65536,     /* in one sample */
    ISA_NAME_BYTES = 4096,      /* in the name of a probe or source */
    ISA_LOW = 0,                /* the two nodes that are always there */
    ISA_HIGH = 1,
};
