# `make` builds build/tirsched; `make check` tests it. VARIANT=debug|asan|tsan builds in build/VARIANT.

VERSION := 0.1.0
VARIANT ?= release
BUILD ?= $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))

# macOS runs only position-independent programs, and has no -flto=auto.
IS_LINUX := $(wildcard /proc/self)
NO_PIE := $(if $(IS_LINUX),-no-pie)
FLAGS_release := -O2 -g $(if $(IS_LINUX),-flto=auto -fno-pie)
FLAGS_debug := -O0 -g
FLAGS_asan := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_tsan := -O1 -g -fsanitize=thread
CFLAGS ?= $(FLAGS_$(VARIANT))
# Loading shared libraries would take longer than scheduling a kernel. STATIC= links dynamically,
# as does a system that cannot link otherwise.
STATIC ?= $(if $(filter release,$(VARIANT)),$(shell echo 'int main(void) { return 0; }' | \
    $(CC) -x c - -static $(LDFLAGS) $(LDLIBS) -o /dev/null 2>/dev/null && echo -static))
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
# Every build but the release one verifies the IR after each step.
CPPFLAGS += $(if $(filter release,$(VARIANT)),,-DTIRSCHED_VERIFY_IR)
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -DTIRSCHED_VERSION='"$(VERSION)"' -I. -I$(BUILD)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(PROFILE_USE) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(if $(filter -fno-pie -fsanitize=%,$(CFLAGS)),$(NO_PIE)) $(LDFLAGS) -pthread
BISON ?= bison
STRIP ?= strip
FLEX ?= flex
LDLIBS += -lyaml -lm

LIBRARY_SOURCES := $(sort $(shell find ir parser targets passes -name '*.c'))
GENERATED := $(patsubst %.y,$(BUILD)/%.c,$(wildcard parser/*.y)) \
             $(patsubst %.l,$(BUILD)/%.c,$(wildcard parser/*.l))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(GENERATED:.c=.o)
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/*.c cli/*/*.c))
LIBRARY := $(BUILD)/libtirsched.a
PROGRAM := $(BUILD)/tirsched
UNIT_TESTS := $(BUILD)/tests/unit/run

.PHONY: all setup check goldens format lint clean
.SUFFIXES:
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAM)

# Debian's names for what the build and the tests need.
PACKAGES := gcc libc6-dev flex bison libyaml-dev check pkg-config patch git ninja-build
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive
setup:
	@if ! command -v apt-get >/dev/null; then \
	    echo 'This system has no apt. Install a C compiler, flex, bison 3.7 or later and libyaml with its headers;'; \
	    echo 'and for the tests Check, pkg-config, bash, patch, git and ninja.'; \
	elif ! dpkg -s $(PACKAGES) $(MORE_PACKAGES) >/dev/null 2>&1; then $(AS_ROOT) apt-get update -qq && \
	    $(AS_ROOT) apt-get install -qq --no-install-recommends $(PACKAGES) $(MORE_PACKAGES); fi

# Every object waits for these, so `make -j setup check` installs first.
$(GENERATED): | $(filter setup,$(MAKECMDGOALS))

$(PROGRAM).debug: $(CLI_OBJECTS) $(LIBRARY)
	$(LINK) $(STATIC) -o $@ $^ $(LDLIBS)

# Three quarters of the linked file are for debuggers. Linux also starts a file sooner that was
# written in large pieces, which the linker's is not.
$(PROGRAM): $(PROGRAM).debug
	$(if $(STATIC),$(STRIP) -S -o $@ $<,ln -f $< $@)

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c | $(GENERATED)
	$(COMPILE) -c -o $@ $<

$(BUILD)/%.c $(BUILD)/%.h: %.y
	@mkdir -p $(@D)
	$(BISON) -Wall -Werror --defines=$(BUILD)/$*.h -o $(BUILD)/$*.c $<

$(BUILD)/%.c $(BUILD)/%.h: %.l
	@mkdir -p $(@D)
	$(FLEX) --header-file=$(BUILD)/$*.h -o $(BUILD)/$*.c $<

# The files of a folder that are compiled in as text, as rows of a name and its bytes.
EMBEDDED := $(patsubst %,$(BUILD)/%.inc,parser/eval/library targets/emit/runtime cli/native/driver)
.SECONDEXPANSION:
$(EMBEDDED): $(BUILD)/%.inc: $$(wildcard %/*.*)
	@mkdir -p $(@D)
	@for file in $^; do echo "{\"$$(basename $${file%.*})\", (const char[]){"; \
	    od -An -v -td1 $$file | sed 's/[0-9]\+/&,/g'; echo '0}},'; done >$@
$(LIBRARY_OBJECTS) $(CLI_OBJECTS): | $(EMBEDDED)

$(UNIT_TESTS): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c)) $(LIBRARY)
	$(LINK) -o $@ $^ $(LDLIBS) $$(pkg-config --libs check)

check: $(PROGRAM) $(UNIT_TESTS)
	@tests/run $(BUILD)

# Rewrites the expected files; read the diff as you would read code.
goldens: $(PROGRAM)
	@tests/golden --update $(BUILD)

C_FILES = $(shell find ir parser targets passes cli tests -name '*.[ch]' -o -name '*.inl')
format:
	clang-format -i $(C_FILES)

lint: $(addprefix tidy/,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	@mandoc -T lint man/*.[1-9]

tidy/%.c: | $(GENERATED) $(EMBEDDED)
	@clang-tidy --quiet $*.c -- $(LANGUAGE) -fno-caret-diagnostics

clean:
	rm -rf build

include $(wildcard cli/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
