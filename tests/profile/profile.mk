# gcc makes a faster program from a profile, so the default build first makes one that measures
# itself. PROFILE= does without, as do other compilers and a build with CFLAGS of its own.

PROFILE := $(and $(filter release,$(VARIANT)),$(filter file,$(origin CFLAGS)), \
    $(shell LC_ALL=C $(CC) -v 2>&1 | grep '^gcc version'))

ifneq ($(PROFILE),)
# An object and its measuring twin differ only in their suffix, and so share a .gcda file.
MEASURING_OBJECTS := $(patsubst %.o,%.po,$(LIBRARY_OBJECTS) $(CLI_OBJECTS))
MEASURING = $(CC) $(LANGUAGE) $(CPPFLAGS) $(filter-out -g -flto%,$(CFLAGS)) -pthread -fprofile-generate

$(BUILD)/%.po: %.c | $(GENERATED) $(EMBEDDED)
	@mkdir -p $(@D)
	$(MEASURING) -c -o $@ $<

$(BUILD)/%.po: $(BUILD)/%.c | $(GENERATED)
	$(MEASURING) -c -o $@ $<

# It is made once. A function that has changed since then is compiled without its profile.
$(BUILD)/profiled: $(if $(wildcard $(BUILD)/profiled),,$(MEASURING_OBJECTS))
	$(MEASURING) $(NO_PIE) $(LDFLAGS) -o $@.program $^ $(LDLIBS)
	tests/profile/train $@.program
	@rm $@.program $^ && touch $@

# A profile turns on passes that copy loops. Ours are short, and the copies cost cache misses.
NO_COPIES := $(addprefix -fno-,unroll-loops peel-loops split-loops unswitch-loops tracer tree-vectorize)

# A refusal's longjmp leaves counts that need correcting. Code that never ran must stay fast.
$(LIBRARY_OBJECTS) $(CLI_OBJECTS): private PROFILE_USE := -fprofile-use -fprofile-correction -fprofile-partial-training \
    $(NO_COPIES) -Wno-missing-profile -Wno-coverage-mismatch
$(LIBRARY_OBJECTS) $(CLI_OBJECTS): | $(BUILD)/profiled
endif
