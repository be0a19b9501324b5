# make            build build/pdu, build/dcu and the probe library; installs nothing
# make run        install what is missing, build, and open the console
# make test       install what is missing, build, and run the tests; ONLY=vcd runs one program
# make lint       formatting, clang-tidy, strict warnings and the include rules
# make bench      speed, beside the peers that are installed
# make install    into PREFIX, under DESTDIR
# make deb        build the Debian package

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
# Some libraries are loaded on demand, by the names that linking them would have recorded.
soname = $(shell objdump -p $$($(CC) -print-file-name=$(1).so) 2>/dev/null | sed -n 's/ *SONAME *//p')
# Symbols are read where libdw is, which is loaded only when a run needs it; LIBDW= goes without.
LIBDW ?= $(shell pkg-config --exists libdw 2>/dev/null && echo yes)
LANGUAGE = -std=c17 -D_GNU_SOURCE -I. -Iprobe $(if $(ISAL),-DHAVE_ISAL)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread

COMMON_LIBS = -lserialport -lz -lm
DCU_LIBS = $(COMMON_LIBS) -llz4 $(if $(ISAL),-lisal)
PDU_LIBS = $(COMMON_LIBS) -lncursesw -lreadline $(if $(FLEET),-ljansson)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
COMMON := $(call sources,base isa)
DCU := $(filter-out dcu/main.c,$(call sources,dcu))
UNUSED := $(if $(FLEET),pdu/fleet/absent.c,$(call sources,pdu/fleet/net)) \
	$(if $(LIBDW),signals-lib/names/absent.c,$(call sources,signals-lib/names/elf))
PDU := $(filter-out pdu/main.c $(UNUSED),$(call sources,signals-lib frames pdu))
PROBE := $(call sources,probe)
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
PRODUCT := $(COMMON) $(DCU) $(PDU) $(PROBE) $(wildcard examples/*.c) dcu/main.c pdu/main.c $(UNUSED)
ALL_C = $(PRODUCT) $(call sources,packaging tests examples/avr)
HEADERS = $(shell find base isa signals-lib dcu frames pdu probe tests -name '*.h')

.PHONY: all run fleet-demo screenshot lint tidy format clean needs
.SECONDARY:
.DELETE_ON_ERROR:
.DEFAULT_GOAL = all

all: $(BUILD)/pdu $(BUILD)/dcu $(BUILD)/libprobetop.a $(BUILD)/libprobetop.so $(EXAMPLES) \
	$(BUILD)/pdu.1 $(BUILD)/dcu.1 $(if $(filter build,$(BUILD)),compile_commands.json)

needs:
	@.ci/packages check build

$(BUILD)/objects/%.o: %.c Makefile | needs
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -c $< -o $@

# For editors. A folder's date moves when a file comes or goes.
compile_commands.json: Makefile $(sort $(dir $(ALL_C)))
	@printf '{"directory": "$(CURDIR)", "file": "%s", "command": "cc $(LANGUAGE) $(WARNINGS) -c %s"},\n' \
		$(foreach source,$(filter-out examples/avr/%,$(ALL_C)),$(source) $(source)) | \
		sed '1s/^/[/; $$s/,$$/]/' >$@

$(call objects,pdu/os/sqlite.c): COMPILE += -DSQLITE_FILE='"$(call soname,libsqlite3)"'
$(call objects,base/libzip.c): COMPILE += -DLIBZIP_FILE='"$(call soname,libzip)"'
$(call objects,dcu/sources/io/compression.c): COMPILE += -DLIBARCHIVE_FILE='"$(call soname,libarchive)"'
$(call objects,dcu/sources/formats/projects/sal_meta.c): COMPILE += -DJANSSON_FILE='"$(call soname,libjansson)"'
$(call objects,pdu/fleet/net/connection.c): COMPILE += -DLIBNATS_FILE='"$(call soname,libnats)"'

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
	$(BUILD)/pdu test:board

fleet-demo:
	@.ci/packages install build fast fleet fleet-server
	@$(SUBMAKE) all
	examples/fleet-demo $(BUILD)

# The picture at the top of the README.
screenshot:
	@.ci/packages install build fast screenshot
	@$(SUBMAKE) all
	docs/screenshot $(BUILD)/overview.png 100x24 '$(BUILD)/pdu test:board' 6
	docs/screenshot $(BUILD)/waveform.png 100x24 '$(BUILD)/pdu test:board' 6 w
	convert $(BUILD)/overview.png $(BUILD)/waveform.png -append -strip docs/console.png

# Lint

lint:
	@.ci/packages install build fast fleet test avr lint
	.ci/includes
	@clang-format --dry-run --Werror $(ALL_C) $(HEADERS)
	@$(SUBMAKE) all BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' >/dev/null
	@$(SUBMAKE) -k tidy
	@echo "lint: clean"

tidy: $(ALL_C:%.c=$(BUILD)/tidy/%.ok)

$(BUILD)/tidy/examples/avr/%: LANGUAGE = --target=avr -mmcu=atmega328p -DF_CPU=8000000 -Os \
	-isystem /usr/lib/avr/include -idirafter /usr/include

# The analyzer runs faster on huge pages.
$(BUILD)/tidy/%.ok: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1
$(BUILD)/tidy/%.ok: %.c .clang-tidy $(HEADERS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

format:
	@clang-format -i $(ALL_C) $(HEADERS)

clean:
	$(RM) -r $(BUILD)

include tests/rules.mk packaging/rules.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
