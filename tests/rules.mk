# The tests and the benchmark. docs/testing.md says what each target does.

SUPPORT = $(filter-out %_test.c,$(call sources,tests/support tests/soak))
FUZZ = $(filter-out %_test.c %/main.c $(if $(FLEET),,%/fleet.c),$(call sources,tests/fuzz))

# A test program is any NAME_test.c under tests/. ONLY takes names, as vcd, vcd_test or formats/vcd.
PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(call sources,tests)))
CHOSEN = $(if $(ONLY),$(filter $(addprefix %/,$(addsuffix _test,$(ONLY:_test=))),$(PROGRAMS)),$(PROGRAMS))
in_folder = $(foreach program,$(CHOSEN),$(if $(findstring /$(1)/,$(program:$(BUILD)/%=%)),$(program)))

# These need a server or a cross compiler, and so have targets of their own.
FLEET_TESTS = $(call in_folder,fleet)
SSH_TESTS = $(filter %/ssh_test,$(CHOSEN))
AVR_TESTS = $(filter %/avr_test,$(CHOSEN))
PLAIN_TESTS = $(filter-out $(FLEET_TESTS) $(SSH_TESTS) $(AVR_TESTS),$(CHOSEN))
PROBE_TESTS = $(call in_folder,probe)
SOAK_TESTS = $(call in_folder,soak)

.PHONY: test check test-sanitized test-threads test-avr test-arm test-hardware test-fleet \
	test-install fuzz soak bench

$(BUILD)/everything.a: $(call objects,$(SUPPORT) $(PDU) $(DCU) $(PROBE) $(COMMON))
	@$(RM) $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(BUILD)/everything.a
	@mkdir -p $(@D)
	@$(LINK) $^ -lcmocka -lsqlite3 -lzip $(DCU_LIBS) $(PDU_LIBS) -o $@

STAND_IN = $(BUILD)/stand-in/sigrok-cli

$(STAND_IN): $(call objects,tests/stand_in/sigrok_cli.c)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@

$(filter %/analyzer_test %/restarts_test %/unattended_test,$(PROGRAMS)) $(BUILD)/bench: | $(STAND_IN)

test:
	@.ci/packages install build fast fleet test
	@$(SUBMAKE) check

# Builds and runs the programs of those SUITES, and installs nothing.
SUITES = PLAIN
TESTS = $(foreach suite,$(SUITES),$($(suite)_TESTS))

check: all $(TESTS) $(if $(filter FLEET,$(SUITES)),$(BUILD)/pdu-crowd)
	$(if $(strip $(TESTS)),,$(error this target has no test program "$(ONLY)"; see docs/testing.md))
	@tests/run $(BUILD) $(TESTS)

# Without ISA-L or the fleet, so that the zlib path and a build without those are tested too.
test-sanitized:
	@.ci/packages install build test avr
	@$(SUBMAKE) check SUITES='PLAIN AVR' BUILD=$(BUILD)/sanitized ISAL= FLEET= \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

# What has threads of its own: the probe library, and the sources that read it. These tests run
# too briefly to repay optimizing.
test-threads:
	@.ci/packages install build test
	@$(SUBMAKE) check SUITES=PROBE BUILD=$(BUILD)/threads ISAL= FLEET= \
		CFLAGS='-O0 -g1 -fsanitize=thread'

test-avr:
	@.ci/packages install build fast fleet test avr
	@$(SUBMAKE) check SUITES=AVR

test-arm:
	@.ci/packages install arm
	@mkdir -p $(BUILD)/arm
	aarch64-linux-gnu-gcc $(LANGUAGE) $(WARNINGS) -Werror -O2 $(call sources,dcu/kernels) \
		tests/dcu/kernels/arm.c tests/support/kernel_checks.c -o $(BUILD)/arm/kernels
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)/arm/kernels

# Apart from "test", since it installs an ssh server and fetches a kernel.
test-hardware:
	@.ci/packages install build fast test hardware
	@$(SUBMAKE) $(BUILD)/tests/hardware/guest check SUITES=SSH
	@tests/hardware/prepare $(BUILD)/guest
	@tests/hardware/boot $(BUILD)/guest $(BUILD)/tests/hardware/guest $(BUILD)/pdu $(BUILD)/dcu

# Apart from "test", since it installs servers.
test-fleet:
	@.ci/packages install build fast test fleet fleet-test
	@$(SUBMAKE) check SUITES=FLEET

# It installs the package on this machine for a moment, and so needs root or sudo.
test-install:
	@$(MAKE) --no-print-directory deb
	@tests/packaging/install/check $(BUILD)/probetop_$(VERSION)_*.deb

FUZZ_SECONDS ?= 180

fuzz:
	@.ci/packages install build fast fleet test fuzz
	@$(SUBMAKE) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(ONLY)

WRAPPED = port_read port_write broker_serve broker_answer broker_ask broker_read broker_swap ownership_is_sure \
	$(if $(FLEET),broker_await receiver_new receiver_next)
FUZZ_LINK = $(LINK) $(WRAPPED:%=-Wl,--wrap=%) $^ -lcmocka -lzip $(DCU_LIBS) $(PDU_LIBS) -o $@

$(call objects,tests/fuzz/targets.c): COMPILE += $(if $(FLEET),-DHAVE_FLEET)

$(BUILD)/fuzzer: $(call objects,tests/fuzz/main.c $(FUZZ)) $(BUILD)/everything.a
	@$(FUZZ_LINK) -fsanitize=fuzzer

$(BUILD)/tests/fuzz/corpus_test: $(call objects,tests/fuzz/corpus_test.c $(FUZZ)) $(BUILD)/everything.a
	@mkdir -p $(@D)
	@$(FUZZ_LINK)

soak:
	@.ci/packages install build fast fleet test
	@$(SUBMAKE) all $(SOAK_TESTS)
	@set -e; for test in $(SOAK_TESTS); do PROBETOP_SOAK=1 PROBETOP_BUILD=$(abspath $(BUILD)) $$test; done

bench:
	@$(SUBMAKE) all $(BUILD)/bench $(BUILD)/storm/pdu $(BUILD)/pdu-crowd $(BUILD)/pdu-roam
	@ln -sf storm/pdu $(BUILD)/pdu-storm
	@PATH=$$PATH:/usr/sbin $(BUILD)/bench $(BUILD) $(ONLY)

$(BUILD)/bench: $(call objects,$(call sources,tests/bench) tests/support/project_sample.c $(PROBE) $(COMMON))
	@$(LINK) $^ -lzip $(DCU_LIBS) -o $@

$(BUILD)/pdu-roam: $(call objects,tests/pdu/measure/roam.c $(PDU) $(COMMON))
	@$(LINK) $^ $(PDU_LIBS) -o $@

$(BUILD)/pdu-crowd: $(call objects,tests/pdu/fleet/crowd.c $(PDU) $(COMMON))
	@$(LINK) $^ $(PDU_LIBS) -o $@

# A pdu beside a DCU whose GPIO edges come as fast as it takes them.
$(BUILD)/storm/pdu: $(BUILD)/pdu $(call objects,tests/hardware/storm.c dcu/main.c \
		$(filter-out %/gpio/request.c,$(DCU)) $(COMMON))
	@install -D $< $@
	@$(LINK) -Wl,--wrap=read,--wrap=ioctl $(filter %.o,$^) $(DCU_LIBS) -o $(@D)/dcu
