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
DIST_FILES := Makefile README.md .clang-format .clang-tidy ruff.toml .gitignore .ci \
              ir parser targets passes cli man docs testdata tests $(wildcard LICENSE*)

.PHONY: install uninstall dist demo

$(BUILD)/share/%: $(PROGRAM)
	@mkdir -p $(@D)
	$(PROGRAM) list $* -o $@

install: $(PROGRAM) $(addprefix $(BUILD)/share/,bash-completion zsh-completion fish-completion schema)
	$(INSTALL) -D -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)/tirsched"
	$(INSTALL) -D -m 644 $(BUILD)/share/bash-completion "$(DESTDIR)$(BASH_COMPLETION)"
	$(INSTALL) -D -m 644 $(BUILD)/share/zsh-completion "$(DESTDIR)$(ZSH_COMPLETION)"
	$(INSTALL) -D -m 644 $(BUILD)/share/fish-completion "$(DESTDIR)$(FISH_COMPLETION)"
	$(INSTALL) -D -m 644 $(BUILD)/share/schema "$(DESTDIR)$(SCHEMA)"
	for page in $(PAGES); do \
	    $(INSTALL) -D -m 644 man/$$page "$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page" || exit; \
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
