# make fuzz    run each tests/fuzz/NAME_fuzz.c under libFuzzer, ASan and UBSan
#
# The run is short and repeatable. For a long one:
#     make fuzz FUZZERS=log FUZZ_SEED=0 FUZZ_RUNS=-1 FUZZ_SECONDS=600
# A fuzzer is linked to the common and command sources. It starts from the files in
# tests/fuzz/corpus/NAME and the words in tests/fuzz/NAME.dict, where those exist. An input that
# fails is saved in $(BUILD)/fuzz/NAME-crash-*; give it to $(BUILD)/fuzz/tests/fuzz/NAME_fuzz.

FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SEED ?= 1
FUZZ_RUNS ?= 50000
FUZZ_SECONDS ?= 6
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_PROGRAMS := $(FUZZERS:%=$(BUILD)/tests/fuzz/%_fuzz)
CI_TARGETS += fuzz

$(FUZZ_PROGRAMS:=.o): | $(GENERATED)

# libFuzzer comes first, so that its main() is taken and the command's is not.
$(FUZZ_PROGRAMS): %: %.o $(BUILD)/command.a $(BUILD)/common.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -Wl,--start-group $^ -Wl,--end-group \
	    $(COMMON_LIBS) $(COMMAND_LIBS) $(LDLIBS) -o $@

fuzz:
	@tools/setup fuzz
	+@$(SUBMAKE) -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:%=run-fuzzer-%)

run-fuzzer-%: $(BUILD)/tests/fuzz/%_fuzz
	$(RM) -r $(BUILD)/$*-corpus && mkdir $(BUILD)/$*-corpus
	$< -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
	    -close_fd_mask=3 -artifact_prefix=$(BUILD)/$*- \
	    $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(BUILD)/$*-corpus $(wildcard tests/fuzz/corpus/$*) >$(BUILD)/$*.log 2>&1 || \
	    { tail -n 60 $(BUILD)/$*.log; exit 1; }
	echo "fuzz: $*: $$(tail -n 1 $(BUILD)/$*.log)"

.PHONY: fuzz
