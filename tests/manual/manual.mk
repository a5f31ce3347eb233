# Rewrites the generated part of docs/primitives.md.
.PHONY: manual
manual: $(PROGRAM)
	PATH=$(abspath $(BUILD)):$$PATH tests/manual/primitives >$(BUILD)/primitives.md
	cp $(BUILD)/primitives.md docs/primitives.md
