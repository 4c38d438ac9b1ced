# make test-aarch64   cross-compile and install; run the core's tests and a preload under qemu-user
# make test-musl      the same tests of a preload, against musl
# make test-compilers build without a warning with clang, at -O0 and with Debian's flags. Each
#                     folder in CURL_HEADERS, which has a curl/curl.h, gets a build of the shim too.

# Emulating the simulations of the core takes minutes, which is too long for every change.
CI_TARGETS += test-musl

$(BUILD)/tests/portability/redial: $(BUILD)/tests/portability/redial.o
	$(CC) $(CFLAGS) $(LDFLAGS) $< -o $@

preload-fixtures: $(BUILD)/libretrycap.so $(BUILD)/tests/portability/redial

STRICT := CFLAGS='-O2 -Werror'
ARM := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(BUILD))/sysroot-arm64
ARM_PACKAGES := libc6-dev libcmocka-dev libcurl4-openssl-dev libhiredis-dev libncurses-dev \
    libxxhash-dev libyajl-dev
# All but the tests of the command's own parts.
CORE_TESTS := $(filter-out tests/unit/report_% tests/unit/fleet_%,$(UNIT_TESTS))

$(ARM_ROOT):
	tests/portability/sysroot $@ arm64 $(ARM_PACKAGES)

test-aarch64:
	@tools/setup aarch64
	+@$(SUBMAKE) -s $(ARM_ROOT)
	+@$(SUBMAKE) -s BUILD=$(ARM) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT)' $(STRICT) \
	    AR=aarch64-linux-gnu-ar HIREDIS_SSL= PREFIX=/usr DESTDIR='$(abspath $(ARM))/staged' \
	    install preload-fixtures $(CORE_TESTS:%.c=$(ARM)/%)
	@BUILD='$(abspath $(ARM))' JOBS=$(JOBS) RUNNER='qemu-aarch64 -L $(ARM_ROOT)' \
	    tests/run $(CORE_TESTS) tests/portability/capped.bats tests/portability/cross_install.bats

# musl-gcc searches none of the system's folders. It gets links to just the libraries that retrycap
# needs, so that nothing of glibc can slip in. The command is compiled but not linked, because
# Debian has ncurses and hiredis for glibc alone.
MUSL := $(BUILD)/musl
MULTIARCH = $(shell $(CC) -print-multiarch)
MUSL_BORROWS = $(wildcard /usr/lib/$(MULTIARCH)/libllhttp.a \
    $(addprefix /usr/include/,xxhash.h llhttp.h curl yajl hiredis *curses*.h unctrl.h term.h \
    $(MULTIARCH)/curl))

test-musl:
	@tools/setup musl
	@mkdir -p $(MUSL)/borrowed && ln -sf $(MUSL_BORROWS) $(MUSL)/borrowed
	+@$(SUBMAKE) -s BUILD=$(MUSL) CC=musl-gcc $(STRICT) CPPFLAGS='-isystem $(MUSL)/borrowed' \
	    LDFLAGS=-L$(MUSL)/borrowed HIREDIS_SSL= preload-fixtures $(MUSL)/command.a
	@BUILD='$(abspath $(MUSL))' tests/run tests/portability/capped.bats

debian_flag = $(shell DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1))

test-compilers:
	@tools/setup compilers
	+$(SUBMAKE) -s BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2 -Werror' all test-preload
	+$(SUBMAKE) -s BUILD=$(BUILD)/O0 CFLAGS='-O0 -Werror' all test-preload
	+$(SUBMAKE) -s BUILD=$(BUILD)/debian CFLAGS='$(call debian_flag,CFLAGS) -Werror' \
	    $(foreach flag,CPPFLAGS LDFLAGS,$(flag)='$(call debian_flag,$(flag))') all test-preload
	+for folder in $(CURL_HEADERS); do \
	    build=$(BUILD)/curl-headers-$$(cksum <$$folder/curl/curlver.h | cut -d' ' -f1); \
	    $(SUBMAKE) -s BUILD=$$build $(STRICT) CPPFLAGS=-I$$folder $$build/libretrycap.so || exit; \
	done

test-preload: preload-fixtures
	@BUILD='$(abspath $(BUILD))' tests/run tests/portability/capped.bats

.PHONY: preload-fixtures test-aarch64 test-musl test-compilers test-preload
