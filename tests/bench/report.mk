# make bench-report [REPORT_MB=1000]: needs twice that much room in TMPDIR.
REPORT_MB ?= 1000
TEST_PROGRAMS += $(BUILD)/tests/bench/report_log

$(BUILD)/tests/bench/report_log: tests/bench/report_log.c
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $< -o $@

bench-report:
	@tools/setup bench
	+@$(SUBMAKE) -s $(BUILD)/retrycap $(BUILD)/tests/bench/report_log
	@tests/bench/report $(BUILD) $(REPORT_MB)

.PHONY: bench-report
