# Installing, packaging and the demo.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
INSTALL ?= install

BASH_COMPLETION = $(DATADIR)/bash-completion/completions/tirsched
ZSH_COMPLETION = $(DATADIR)/zsh/site-functions/_tirsched
FISH_COMPLETION = $(DATADIR)/fish/vendor_completions.d/tirsched.fish
SCHEMA = $(DATADIR)/tirsched/recipe.schema.json
PAGES := $(notdir $(wildcard man/*.[1-9]))
DIST := tirsched-$(VERSION)
DIST_FILES := Makefile README.md .clang-format .clang-tidy pyproject.toml .pre-commit-hooks.yaml .gitignore .ci \
              ir parser targets passes cli man docs testdata tests $(wildcard LICENSE*)

# MODE, FROM, TO. Only GNU install has -D.
install_file = mkdir -p "$$(dirname $(3))" && $(INSTALL) -m $(1) $(2) $(3)

.PHONY: install install-program uninstall dist demo

$(BUILD)/share/%: $(PROGRAM)
	@mkdir -p $(@D)
	$(PROGRAM) list $* -o $@

install-program: $(PROGRAM)
	$(call install_file,755,$(PROGRAM),"$(DESTDIR)$(BINDIR)/tirsched")
	$(STRIP) "$(DESTDIR)$(BINDIR)/tirsched"

install: install-program $(addprefix $(BUILD)/share/,bash-completion zsh-completion fish-completion schema)
	$(call install_file,644,$(BUILD)/share/bash-completion,"$(DESTDIR)$(BASH_COMPLETION)")
	$(call install_file,644,$(BUILD)/share/zsh-completion,"$(DESTDIR)$(ZSH_COMPLETION)")
	$(call install_file,644,$(BUILD)/share/fish-completion,"$(DESTDIR)$(FISH_COMPLETION)")
	$(call install_file,644,$(BUILD)/share/schema,"$(DESTDIR)$(SCHEMA)")
	for page in $(PAGES); do \
	    $(call install_file,644,man/$$page,"$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page") || exit; \
	done

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/tirsched" "$(DESTDIR)$(BASH_COMPLETION)" \
	    "$(DESTDIR)$(ZSH_COMPLETION)" "$(DESTDIR)$(FISH_COMPLETION)" "$(DESTDIR)$(SCHEMA)"
	for page in $(PAGES); do rm -f "$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page"; done
	[ ! -d "$(DESTDIR)$(DATADIR)/tirsched" ] || rmdir "$(DESTDIR)$(DATADIR)/tirsched"

# It needs no git, so that a tarball can make another.
dist:
	@mkdir -p $(BUILD)
	tar --sort=name --owner=0 --group=0 --numeric-owner --transform 's,^,$(DIST)/,S' \
	    -czf $(BUILD)/$(DIST).tar.gz $(wildcard $(DIST_FILES))
	@echo $(BUILD)/$(DIST).tar.gz

DEMO := testdata/examples/matmul
demo: $(PROGRAM)
	@printf '\n==> The recipe: $(DEMO).yaml\n\n'
	@cat $(DEMO).yaml
	@printf '\n==> What it changes: $(PROGRAM) $(DEMO).py -r $(DEMO).yaml --diff\n\n'
	@$(PROGRAM) $(DEMO).py -r $(DEMO).yaml --diff
	@printf '\n==> Is it faster? $(PROGRAM) bench $(DEMO).py -r $(DEMO).yaml\n\n'
	@$(PROGRAM) bench $(DEMO).py -r $(DEMO).yaml
