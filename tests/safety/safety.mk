# make test-asan         the unit tests and preloaded storms, under ASan and UBSan
# make test-tsan         the threaded unit tests and the same storms, under TSan
# make test-endurance    kills and stops at random moments, and a soak
# make test-cpython      CPython's network and process suites, bare and preloaded; SUITES picks some

CI_TARGETS += test-asan test-tsan test-endurance

$(BUILD)/$(PROGRAM_DIR)/hazard_loader: PROGRAM_LIBS += -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'

SAFETY_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/safety/*.c))
$(SAFETY_PROGRAMS): %: %.o
	$(CC) $(CFLAGS) $(LDFLAGS) $< -Wl,--as-needed $(PROGRAM_LIBS) -o $@

# Builds only what SAFETY_TESTS need, which `make test` would not.
safety-tests: $(call unit_binaries,$(SAFETY_TESTS)) $(BUILD)/libretrycap.so $(SAFETY_PROGRAMS)
	BUILD='$(abspath $(BUILD))' JOBS=$(JOBS) tests/run $(SAFETY_TESTS)

SANITIZERS_asan := address,undefined
SANITIZERS_tsan := thread
THREADED_STORMS := tests/safety/crowd.bats tests/safety/duplex.bats
TESTS_asan = $(UNIT_TESTS)
TESTS_tsan = $(shell grep -l 'pthread_create\|reader_drain' $(UNIT_TESTS))

# A preload comes before ASan's runtime. GCC 12's runtimes cannot start at every random address.
test-asan test-tsan: test-%:
	@tools/setup test
	+@ASAN_OPTIONS=verify_asan_link_order=0 UBSAN_OPTIONS=print_stacktrace=1 setarch -R \
	    $(SUBMAKE) -s BUILD=$(BUILD)/$* LTO= SAFETY_TESTS='$(TESTS_$*) $(THREADED_STORMS)' \
	    CFLAGS='-O1 -g -fsanitize=$(SANITIZERS_$*) -fno-sanitize-recover=all' safety-tests

test-endurance:
	@tools/setup test
	+@$(SUBMAKE) -s all
	+@$(SUBMAKE) -s SAFETY_TESTS=tests/safety/endurance.bats safety-tests

test-cpython:
	@tools/setup cpython
	+@$(SUBMAKE) -s $(BUILD)/libretrycap.so
	tests/safety/cpython $(BUILD)/libretrycap.so $(BUILD)/cpython $(SUITES)

.PHONY: safety-tests test-asan test-tsan test-endurance test-cpython
