# `make interp-speed` times the interpreter behind `verify` beside the same loop in C at -O0.
INTERP_SPEED := $(BUILD)/tests/interp-speed/matmul
$(INTERP_SPEED).o: CFLAGS += -O0
$(INTERP_SPEED): $(INTERP_SPEED).o $(LIBRARY)
	$(LINK) -o $@ $^ $(LDLIBS)

.PHONY: interp-speed
interp-speed: $(INTERP_SPEED)
	@$(INTERP_SPEED)
