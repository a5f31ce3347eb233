# `make bench` measures the figures of docs/performance.md.

BENCH_TOOLS := $(BUILD)/tests/bench/measure $(BUILD)/tests/bench/phases

$(BUILD)/tests/bench/measure: $(BUILD)/tests/bench/measure.o
	$(LINK) -o $@ $^

$(BUILD)/tests/bench/phases: $(BUILD)/tests/bench/phases.o $(LIBRARY)
	$(LINK) -o $@ $^ $(LDLIBS)

.PHONY: bench
bench: $(PROGRAM) $(BENCH_TOOLS)
	@tests/bench/run $(BUILD)
