# tests/unit/NAME_test.c is a cmocka program, linked to the other sources in tests/unit and to
# common.a. One that tests the command's code adds, in any .mk file:
#     $(BUILD)/tests/unit/NAME_test: $(BUILD)/command.a
# tests/integration/programs/NAME.c becomes a program, and libNAME.c a shared object. Each gets
# whichever of PROGRAM_LIBS it uses.

UNIT_TESTS := $(sort $(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out $(UNIT_TESTS),$(wildcard tests/unit/*.c))
TESTS ?= $(UNIT_TESTS) $(sort $(wildcard tests/integration/*.bats))
unit_binaries = $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(1)))

PROGRAM_DIR := tests/integration/programs
PROGRAM_LIBS := -lcurl -lssl -lcrypto -ldl -pthread
PRELOAD_SOURCES := $(wildcard $(PROGRAM_DIR)/lib*.c)
PROGRAM_SOURCES := $(filter-out $(PRELOAD_SOURCES),$(wildcard $(PROGRAM_DIR)/*.c))
TEST_PROGRAMS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%) $(PRELOAD_SOURCES:%.c=$(BUILD)/%.so)

$(BUILD)/tests/unit/support.a: $(call objects,$(UNIT_SUPPORT))

$(call unit_binaries,$(UNIT_TESTS)): %: %.o $(BUILD)/tests/unit/support.a $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--start-group $^ -Wl,--end-group $(COMMON_LIBS) \
	    $(if $(filter %/command.a,$^),$(COMMAND_LIBS) $(LDLIBS)) $(UNIT_LIBS) \
	    -lcmocka -lm -pthread -o $@

$(PROGRAM_SOURCES:%.c=$(BUILD)/%): $(BUILD)/%: %.c
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=default $(LDFLAGS) $< -Wl,--as-needed $(PROGRAM_LIBS) -o $@

$(PRELOAD_SOURCES:%.c=$(BUILD)/%.so): $(BUILD)/%.so: %.c
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=default $(NO_FORTIFY) -shared $(LDFLAGS) $< \
	    -Wl,--as-needed $(PROGRAM_LIBS) -o $@

test:
	@tools/setup test
	+@$(SUBMAKE) -s $(call unit_binaries,$(TESTS)) \
	    $(if $(filter %.bats,$(TESTS)),all $(TEST_PROGRAMS))
	@BUILD='$(abspath $(BUILD))' JOBS=$(JOBS) tests/run $(TESTS)

# The libcurl tests again, on the libcurl and curl under CURL_PREFIX. For a current one:
#     micromamba create -p PREFIX -c conda-forge curl
CURL_LIB = $(abspath $(CURL_PREFIX))/lib
test-libcurl:
	@test -e '$(CURL_LIB)/libcurl.so' || \
	    { echo 'set CURL_PREFIX to a folder that has lib/libcurl.so' >&2; exit 2; }
	+@PATH='$(abspath $(CURL_PREFIX))/bin':"$$PATH" $(MAKE) --no-print-directory test \
	    BUILD=$(BUILD)/libcurl-$(firstword $(shell echo '$(CURL_LIB)' | cksum)) \
	    PROGRAM_LIBS='-L$(CURL_LIB) -Wl,-rpath,$(CURL_LIB) $(PROGRAM_LIBS)' \
	    TESTS='$(wildcard $(addprefix tests/integration/,libcurl_*.bats layers.bats pacing.bats))'

.PHONY: test test-libcurl
