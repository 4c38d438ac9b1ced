$(BUILD)/tests/bench/curve: $(call objects,tests/bench/curve.c tests/unit/sim.c tests/unit/traffic.c) \
    $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMON_LIBS) -lm -o $@

bench-curve:
	@tools/setup shim
	+@$(SUBMAKE) -s $(BUILD)/tests/bench/curve
	@$(BUILD)/tests/bench/curve

.PHONY: bench-curve
