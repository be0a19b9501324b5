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

# The rules below would take such a path for two, and remove the first.
ifneq ($(word 2,$(DESTDIR)$(PREFIX)$(LIBDIR)$(ZSHDIR)),)
$(error DESTDIR, PREFIX, LIBDIR and ZSHDIR cannot hold spaces; use a symbolic link)
endif

.PHONY: install install-library uninstall deb

$(BUILD)/manual: $(call objects,packaging/manual.c dcu/options.c $(PDU) $(COMMON))
	@$(LINK) $^ $(PDU_LIBS) -o $@

$(BUILD)/%.1: $(BUILD)/manual
	@$< $* >$@

install: all install-library
	install -D -t $(DESTDIR)$(PREFIX)/bin $(BUILD)/pdu $(BUILD)/dcu
	$(INSTALL_DATA) -t $(DESTDIR)$(MANDIR)/man1 $(BUILD)/pdu.1 $(BUILD)/dcu.1
	$(INSTALL_DATA) packaging/completion.bash $(DESTDIR)$(BASHDIR)/pdu
	ln -sf pdu $(DESTDIR)$(BASHDIR)/dcu
	$(INSTALL_DATA) packaging/completion.zsh $(DESTDIR)$(ZSHDIR)/_probetop
	$(INSTALL_DATA) -t $(DESTDIR)$(UNITDIR) $(UNITS:%=examples/%)
	sed -i 's|/usr/local/bin|$(PREFIX)/bin|' $(UNITS:%=$(DESTDIR)$(UNITDIR)/%)
	$(INSTALL_DATA) -t $(DESTDIR)$(DOCDIR) README.md LICENSE
	$(INSTALL_DATA) -t $(DESTDIR)$(DOCDIR)/docs docs/*.md docs/*.png
	cp -R examples $(DESTDIR)$(DOCDIR)/
	chmod -R u=rwX,go=rX $(DESTDIR)$(DOCDIR)/examples

install-library: $(BUILD)/libprobetop.a $(BUILD)/libprobetop.so
	$(INSTALL_DATA) -t $(DESTDIR)$(PREFIX)/include probe/probetop.h
	$(INSTALL_DATA) -t $(DESTDIR)$(LIBDIR) $(BUILD)/libprobetop.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libprobetop.so
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' probe/probetop.pc.in | \
		$(INSTALL_DATA) /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/probetop.pc
	$(INSTALL_DATA) -t $(DESTDIR)$(MANDIR)/man3 probe/probetop.3

uninstall:
	$(RM) $(addprefix $(DESTDIR)$(PREFIX)/,bin/pdu bin/dcu include/probetop.h)
	$(RM) $(addprefix $(DESTDIR)$(MANDIR)/,man1/pdu.1 man1/dcu.1 man3/probetop.3)
	$(RM) $(addprefix $(DESTDIR),$(BASHDIR)/pdu $(BASHDIR)/dcu $(ZSHDIR)/_probetop)
	$(RM) $(UNITS:%=$(DESTDIR)$(UNITDIR)/%)
	$(RM) $(addprefix $(DESTDIR)$(LIBDIR)/,libprobetop.a libprobetop.so $(SONAME) pkgconfig/probetop.pc)
	$(RM) -r $(DESTDIR)$(DOCDIR)

deb:
	@.ci/packages install build fast fleet deb
	@$(RM) -r $(BUILD)/deb
	@$(SUBMAKE) -s install DESTDIR=$(BUILD)/deb/debian/probetop PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	@packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)
