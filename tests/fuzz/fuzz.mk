# `make fuzz` runs libFuzzer on each reader, under ASan and UBSan. It needs clang.
FUZZ_READERS ?= ir script trace json recipe target
FUZZ_SECONDS ?= 1200
FUZZ_CC ?= clang
FLAGS_fuzz := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzzer.o $(BUILD)/tests/fuzz/fuzz.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

.PHONY: fuzz
fuzz:
	$(MAKE) VARIANT=fuzz CC='$(FUZZ_CC)' $(FUZZ_READERS:%=build/fuzz/tests/fuzz/%_fuzzer)
	tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(FUZZ_READERS)
