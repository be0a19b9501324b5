# Installing, and the Debian package.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
BASHDIR = $(PREFIX)/share/bash-completion/completions
DOCDIR = $(PREFIX)/share/doc/probetop
MANDIR = $(PREFIX)/share/man
UNITDIR = $(PREFIX)/lib/systemd/system
UNITS = $(notdir $(wildcard examples/*.service))
INSTALL_DATA = install -D -m 644

# A path may hold spaces and quotes, so none is ever a list of words.
quote = '$(subst ','\'',$(1))'
staged = $(call quote,$(DESTDIR)$(1))
empty :=
space := $(empty) $(empty)
# For what sed puts in; and for pkg-config, which reads words as a shell does.
for_sed = $(subst |,\|,$(subst &,\&,$(subst \,\\,$(1))))
for_pkg_config = $(call for_sed,$(subst ',\',$(subst $(space),\$(space),$(1))))
# systemd takes a word with spaces in double quotes.
UNIT_QUOTE = $(if $(word 2,$(PREFIX)),")
UNIT_PROGRAM = $(UNIT_QUOTE)$(call for_sed,$(PREFIX))\1$(UNIT_QUOTE)

.PHONY: install install-library uninstall deb

$(BUILD)/manual: $(call objects,packaging/manual.c dcu/server/options.c $(PDU) $(COMMON))
	@$(LINK) $^ $(PDU_LIBS) -o $@

$(BUILD)/%.1: $(BUILD)/manual
	@$< $* >$@

install: all install-library
	install -D -t $(call staged,$(PREFIX)/bin) $(BUILD)/pdu $(BUILD)/dcu
	$(INSTALL_DATA) -t $(call staged,$(MANDIR)/man1) $(BUILD)/pdu.1 $(BUILD)/dcu.1
	$(INSTALL_DATA) packaging/completion.bash $(call staged,$(BASHDIR)/pdu)
	ln -sf pdu $(call staged,$(BASHDIR)/dcu)
	$(INSTALL_DATA) packaging/completion.zsh $(call staged,$(ZSHDIR)/_probetop)
	$(INSTALL_DATA) -t $(call staged,$(UNITDIR)) $(UNITS:%=examples/%)
	cd $(call staged,$(UNITDIR)) && \
		sed -i -E $(call quote,s|/usr/local(/bin/[a-z]+)|$(UNIT_PROGRAM)|) $(UNITS)
	$(INSTALL_DATA) -t $(call staged,$(DOCDIR)) README.md CHANGELOG.md CONTRIBUTING.md LICENSE
	$(INSTALL_DATA) -t $(call staged,$(DOCDIR)/docs) docs/*.md docs/*.png
	cp -R examples $(call staged,$(DOCDIR)/)
	chmod -R u=rwX,go=rX $(call staged,$(DOCDIR)/examples)

install-library: $(BUILD)/libprobetop.a $(BUILD)/libprobetop.so
	$(INSTALL_DATA) -t $(call staged,$(PREFIX)/include) probe/probetop.h
	$(INSTALL_DATA) -t $(call staged,$(LIBDIR)) $(BUILD)/libprobetop.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $(call staged,$(LIBDIR)/libprobetop.so)
	sed -e $(call quote,s|@PREFIX@|$(call for_pkg_config,$(PREFIX))|) \
		-e $(call quote,s|@LIBDIR@|$(call for_pkg_config,$(LIBDIR))|) \
		-e 's|@VERSION@|$(VERSION)|' probe/probetop.pc.in | \
		$(INSTALL_DATA) /dev/stdin $(call staged,$(LIBDIR)/pkgconfig/probetop.pc)
	$(INSTALL_DATA) -t $(call staged,$(MANDIR)/man3) probe/probetop.3

# Removes those files of that folder.
remove = $(RM) $(foreach file,$(2),$(call staged,$(1)/$(file)))

uninstall:
	$(call remove,$(PREFIX),bin/pdu bin/dcu include/probetop.h)
	$(call remove,$(MANDIR),man1/pdu.1 man1/dcu.1 man3/probetop.3)
	$(call remove,$(BASHDIR),pdu dcu)
	$(call remove,$(ZSHDIR),_probetop)
	$(call remove,$(UNITDIR),$(UNITS))
	$(call remove,$(LIBDIR),libprobetop.a libprobetop.so $(SONAME) pkgconfig/probetop.pc)
	$(RM) -r $(call staged,$(DOCDIR))

deb:
	@.ci/packages install build fast fleet deb
	@$(RM) -r $(BUILD)/deb
	@$(SUBMAKE) -s install DESTDIR=$(BUILD)/deb/debian/probetop PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	@packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)
