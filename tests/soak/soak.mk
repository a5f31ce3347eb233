# The search for schedules that change a result. SOAK_SEED picks the first case.
SOAK_SEED ?= 1
SOAK_SEEDS ?= 100000
SOAK_GPU_SEEDS ?= 4500
SOAK_MUTANTS ?= 20000
SOAK := $(BUILD)/tests/soak/soak

$(SOAK): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/soak/*.c)) $(LIBRARY)
	$(LINK) -o $@ $^ $(LDLIBS)

.PHONY: soak soak-quick soak-c soak-opencl soak-cuda
soak: $(SOAK)
	$(SOAK) -s $(SOAK_SEED) -n $(SOAK_SEEDS) -t
	$(SOAK) -s $(SOAK_SEED) -m $(SOAK_MUTANTS) -t

soak-quick: $(SOAK)
	@$(SOAK) -s 1 -n 2000
	@$(SOAK) -s 1 -m 500

soak-c: $(SOAK)
	@tests/soak/build_with_cc $(BUILD) $(SOAK_SEED) $(SOAK_SEEDS)

soak-opencl soak-cuda: soak-%: $(SOAK)
	@tests/soak/build_with_cc $(BUILD) $(SOAK_SEED) $(SOAK_GPU_SEEDS) $*
