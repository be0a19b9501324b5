# make            build build/pdu, build/dcu and the probe library; installs nothing
# make run        install what is missing, build, and open the console
# make test       install what is missing, build, and run the tests
# make lint       formatting, clang-tidy, strict warnings and the include rules
# make bench      speed, beside the peers that are installed
# make install    into PREFIX, under DESTDIR

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)
SUBMAKE = $(MAKE) --no-print-directory -j$(JOBS)

WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wvla -Wformat=2 -Wcast-qual -Wundef \
	-Wwrite-strings -Wdouble-promotion
# ISA-L inflates several times as fast as zlib, and is used where present; ISAL= goes without.
ISAL ?= $(shell pkg-config --exists libisal 2>/dev/null && echo yes)
# The fleet and --metrics are built where their libraries are; FLEET= goes without.
FLEET ?= $(shell pkg-config --exists libnats jansson libmicrohttpd 2>/dev/null && echo yes)
LANGUAGE = -std=c17 -D_GNU_SOURCE -I. -Iprobe $(if $(ISAL),-DHAVE_ISAL)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread

DCU_LIBS = -lserialport -lzip $(if $(ISAL),-lisal) -lz -lm
PDU_LIBS = -lserialport -lncursesw -lreadline -lsqlite3 -lzip -lz -lm \
	$(if $(FLEET),-lnats -ljansson)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
COMMON := $(call sources,base isa)
DCU := $(filter-out dcu/main.c,$(call sources,dcu))
UNUSED := $(if $(FLEET),pdu/fleet/absent.c,$(call sources,pdu/fleet/net))
PDU := $(filter-out pdu/main.c $(UNUSED),$(call sources,signals-lib frames pdu))
PROBE := $(call sources,probe)
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
PRODUCT := $(COMMON) $(DCU) $(PDU) $(PROBE) $(wildcard examples/*.c) dcu/main.c pdu/main.c $(UNUSED)
SUPPORT = $(call sources,tests/support)
REMOTE_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/remote/*_test.c))
FLEET_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fleet/*_test.c))
TESTS = $(filter-out $(REMOTE_TESTS) $(FLEET_TESTS), \
	$(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/*/*_test.c))))
ALL_C = $(PRODUCT) $(call sources,tests examples/avr)
HEADERS = $(shell find base isa signals-lib dcu frames pdu probe tests -name '*.h')

.PHONY: all run test check test-sanitized test-arm test-hardware lint format bench screenshot \
	test-threads test-fleet check-fleet fleet-demo install install-library uninstall clean needs
.SECONDARY:
.DEFAULT_GOAL = all

all: $(BUILD)/pdu $(BUILD)/dcu $(BUILD)/libprobetop.a $(BUILD)/libprobetop.so $(EXAMPLES)

needs:
	@.ci/packages check build

$(BUILD)/objects/%.o: %.c Makefile | needs
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -c $< -o $@

# The built-in models are files that the assembler includes.
$(call objects,dcu/sources/sim/builtin.c): $(wildcard examples/*.sim)

$(BUILD)/dcu: $(call objects,dcu/main.c $(DCU) $(COMMON))
	@echo "  LD  $@"
	@$(LINK) $^ $(DCU_LIBS) -o $@

$(BUILD)/pdu: $(call objects,pdu/main.c $(PDU) $(COMMON))
	@echo "  LD  $@"
	@$(LINK) $^ $(PDU_LIBS) -o $@

# The probe library. It may have a thread running, so it is never unloaded.

VERSION := $(shell sed -n 's/.*PROBETOP_VERSION "\(.*\)"/\1/p' base/base.h)
SONAME = libprobetop.so.1

$(call objects,$(PROBE)): COMPILE += -fPIC -fvisibility=hidden

$(BUILD)/libprobetop.a: $(call objects,$(PROBE))
	@echo "  AR  $@"
	@$(RM) $@
	@$(AR) rcs $@ $^

$(BUILD)/libprobetop.so: $(call objects,$(PROBE))
	@echo "  LD  $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),-z,nodelete $^ -o $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/examples/%: $(BUILD)/objects/examples/%.o $(BUILD)/libprobetop.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lm -o $@

run:
	@.ci/packages install build fast fleet
	@$(SUBMAKE) all
	$(BUILD)/pdu

fleet-demo:
	@.ci/packages install build fast fleet fleet-server
	@$(SUBMAKE) all
	examples/fleet-demo $(BUILD)

# Tests

$(BUILD)/everything.a: $(call objects,$(SUPPORT) $(PDU) $(DCU) $(PROBE) $(COMMON))
	@$(RM) $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(BUILD)/everything.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lcmocka $(DCU_LIBS) $(PDU_LIBS) -o $@

test:
	@.ci/packages install build fast fleet test
	@$(SUBMAKE) check

check: all $(TESTS)
	@tests/run $(BUILD) $(TESTS)

# Without ISA-L or the fleet, so that the zlib path and a build without those are tested too.
test-sanitized:
	@.ci/packages install build test
	@$(SUBMAKE) check BUILD=$(BUILD)/sanitized ISAL= FLEET= \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

# What has threads of its own: the probe library, and the sources that read it.
test-threads:
	@.ci/packages install build test
	@$(SUBMAKE) check BUILD=$(BUILD)/threads ISAL= FLEET= CFLAGS='-O1 -g -fsanitize=thread' \
		TESTS='$(patsubst %.c,$(BUILD)/threads/%,$(wildcard tests/probe/*_test.c))'

test-arm:
	@.ci/packages install arm
	@mkdir -p $(BUILD)/arm
	aarch64-linux-gnu-gcc $(LANGUAGE) $(WARNINGS) -Werror -O2 $(call sources,dcu/kernels) \
		tests/arm/main.c tests/support/kernel_checks.c -o $(BUILD)/arm/kernels
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)/arm/kernels

# Apart from "test", since it installs an ssh server and fetches a kernel.
test-hardware:
	@.ci/packages install build fast test hardware
	@$(SUBMAKE) all $(BUILD)/tests/hardware/guest $(REMOTE_TESTS)
	@tests/run $(BUILD) $(REMOTE_TESTS)
	@tests/hardware/prepare $(BUILD)/guest
	@tests/hardware/boot $(BUILD)/guest $(BUILD)/tests/hardware/guest $(BUILD)/pdu $(BUILD)/dcu

# Apart from "test", since it installs servers. Its programs mostly wait, so they run side by side.
test-fleet:
	@.ci/packages install build fast test fleet fleet-test
	@$(SUBMAKE) all $(BUILD)/pdu-crowd $(FLEET_TESTS)
	@$(MAKE) --no-print-directory -k -j -O check-fleet

check-fleet: $(FLEET_TESTS:%=%.run)

$(FLEET_TESTS:%=%.run): %.run: % all $(BUILD)/pdu-crowd
	@tests/run $(BUILD) $<

bench:
	@$(SUBMAKE) all $(BUILD)/bench $(BUILD)/storm/pdu $(BUILD)/pdu-crowd
	@ln -sf storm/pdu $(BUILD)/pdu-storm
	@PATH=$$PATH:/usr/sbin $(BUILD)/bench $(BUILD) $(ONLY)

$(BUILD)/bench: $(call objects,$(call sources,tests/bench) $(PROBE) $(COMMON))
	@$(LINK) $^ $(DCU_LIBS) -o $@

$(BUILD)/pdu-crowd: $(call objects,tests/fleet/crowd.c $(PDU) $(COMMON))
	@$(LINK) $^ $(PDU_LIBS) -o $@

# A pdu beside a DCU whose GPIO edges come as fast as it takes them.
$(BUILD)/storm/pdu: $(BUILD)/pdu $(call objects,tests/hardware/storm.c dcu/main.c \
		$(filter-out %/gpio_request.c,$(DCU)) $(COMMON))
	@install -D $< $@
	@$(LINK) -Wl,--wrap=read,--wrap=ioctl $(filter %.o,$^) $(DCU_LIBS) -o $(@D)/dcu

# The picture at the top of the README.
screenshot:
	@.ci/packages install build fast screenshot
	@$(SUBMAKE) all
	docs/screenshot docs/console.png 100x28 '$(BUILD)/pdu' 26 Right

# Lint

lint:
	@.ci/packages install build fast fleet test lint
	.ci/includes
	@clang-format --dry-run --Werror $(ALL_C) $(HEADERS)
	@$(SUBMAKE) all BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' >/dev/null
	@$(SUBMAKE) -k $(ALL_C:%.c=$(BUILD)/tidy/%.ok)
	@echo "lint: clean"

$(BUILD)/tidy/examples/avr/%: LANGUAGE = --target=avr -mmcu=atmega328p -DF_CPU=8000000 -Os \
	-isystem /usr/lib/avr/include -idirafter /usr/include

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(HEADERS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

format:
	@clang-format -i $(ALL_C) $(HEADERS)

# Installing

install: all install-library
	install -D -t $(DESTDIR)$(PREFIX)/bin $(BUILD)/pdu $(BUILD)/dcu
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/doc/probetop README.md LICENSE docs/*.md
	cp -R examples $(DESTDIR)$(PREFIX)/share/doc/probetop/

install-library: $(BUILD)/libprobetop.a $(BUILD)/libprobetop.so
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include probe/probetop.h
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(BUILD)/libprobetop.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libprobetop.so
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' probe/probetop.pc.in | \
		install -D -m 644 /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/probetop.pc
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man3 probe/probetop.3

uninstall:
	$(RM) $(DESTDIR)$(PREFIX)/bin/pdu $(DESTDIR)$(PREFIX)/bin/dcu
	$(RM) $(DESTDIR)$(PREFIX)/include/probetop.h $(DESTDIR)$(PREFIX)/share/man/man3/probetop.3
	$(RM) $(addprefix $(DESTDIR)$(LIBDIR)/,libprobetop.a libprobetop.so $(SONAME) pkgconfig/probetop.pc)
	$(RM) -r $(DESTDIR)$(PREFIX)/share/doc/probetop

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
