# make bench    what a healthy request pays, as Markdown tables; use an idle machine
#     PARTS="instructions time"   only these parts
#     ROWS=REGEX                  only the workloads whose names match
#     SCALE=0.1                   shorter timed runs
# Callgrind's profiles stay in $(BUILD)/profiles, for callgrind_annotate.

COST_PARTS := instructions python syscalls start memory time threads bulk command
PARTS ?= $(COST_PARTS) report
SCALE ?= 1
COST := $(BUILD)/tests/bench/cost
COST_CLIENT := $(call objects,$(addprefix tests/bench/cost/,client.c by_libcurl.c by_socket.c))
COST_PROGRAMS := $(addprefix $(COST)/,client client-alone libempty.so hash_pass hash_pass-native)

# ltrace sees only calls that go through a PLT.
$(COST_CLIENT): OWN_CFLAGS += -fplt

$(COST)/client: $(COST_CLIENT)
	$(CC) $(CFLAGS) -Wl,-z,lazy $(LDFLAGS) $^ -lcurl -lssl -pthread -o $@

$(COST)/client-alone: $(COST_CLIENT) $(COST)/libstand_in.so
	$(CC) $(CFLAGS) $(LDFLAGS) $(COST_CLIENT) -L$(COST) -lstand_in -Wl,-rpath,'$$ORIGIN' -pthread -o $@

$(COST)/libstand_in.so: $(wildcard tests/bench/cost/stand_in_*.c)
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=default -ftls-model=initial-exec $(NO_FORTIFY) -shared $(LDFLAGS) $^ -o $@

$(COST)/libempty.so:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared $(LDFLAGS) -xc /dev/null -o $@

$(COST)/hash_pass $(COST)/hash_pass-native: tests/bench/cost/hash_pass.c
	@mkdir -p $(@D)
	$(COMPILE) $(if $(filter %-native,$@),-march=native) $(LDFLAGS) $< -o $@

bench:
	@tools/setup bench
	+@$(SUBMAKE) -s all $(COST_PROGRAMS)
	@python3 -B tests/bench/cost/main.py --build '$(BUILD)' --rows '$(ROWS)' --scale $(SCALE) \
	    $(filter $(COST_PARTS),$(PARTS))
	+@for part in $(filter-out $(COST_PARTS),$(PARTS)); do \
	    printf '\n### make bench-%s\n\n```\n' $$part && \
	    $(MAKE) -s --no-print-directory bench-$$part && echo '```' || exit; \
	done

.PHONY: bench

# make storm    play an outage to clients with three retry layers, and draw docs/images/storm.svg
#     VARIANTS="bare retrycap"    only these runs, of about 50 s each; the plot needs these two
VARIANTS ?= bare retrycap apart control
STORM_PLOT ?= docs/images/storm.svg

$(BUILD)/tests/bench/storm/client: %: %.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcurl -o $@

storm:
	@tools/setup demo
	+@$(SUBMAKE) -s all $(BUILD)/tests/bench/storm/client
	@python3 -B tests/bench/storm/main.py --build '$(BUILD)' --plot '$(STORM_PLOT)' $(VARIANTS)

.PHONY: storm
