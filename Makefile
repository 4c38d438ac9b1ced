# make            build $(BUILD)/libretrycap.so and $(BUILD)/retrycap
# make demo       show a retry storm without and with retrycap
# make test       run every test; TESTS="FILE..." picks files, FILTER=REGEX picks bats tests
# make lint       check format, lint and warnings; FILES="FILE..." picks files
# make install    also uninstall; takes PREFIX and DESTDIR
#
# Another compiler, architecture or sanitizer is CC, CPPFLAGS, CFLAGS and LDFLAGS, with a BUILD
# folder of its own.

BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# GCC's other flags let the healthy path be inlined whole, unroll XXH3's inner loop, and keep pairs of
# pointers out of vector registers.
# clang's link-time optimiser needs a linker plug-in that is not always installed.
LTO ?= $(if $(findstring clang,$(shell $(CC) --version 2>&1)),,-flto=auto -fno-ipa-cp \
    -fpeel-loops -fno-tree-slp-vectorize)
LTO := $(LTO)

# Debian's llhttp comes as sources to compile in, or as a static library.
LLHTTP_SOURCE ?= /usr/share/llhttp
LLHTTP_INCLUDE ?= /usr/share/include/llhttp
LLHTTP := $(patsubst $(LLHTTP_SOURCE)/%.c,$(BUILD)/llhttp/%.o,$(wildcard $(LLHTTP_SOURCE)/*.c))
COMMON_LIBS := $(if $(LLHTTP),,-l:libllhttp.a)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
OWN_CPPFLAGS := -D_GNU_SOURCE -Iinclude -isystem $(LLHTTP_INCLUDE)
OWN_CFLAGS := -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden -fno-plt \
    -ffunction-sections -fdata-sections
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -MMD -MP

# Fortified headers define read, recv and poll inline, which would collide with the hooks.
NO_FORTIFY := -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE
# Each import costs every program at start, and the C start files only serve a library that can be
# unloaded.
SHIM_LDFLAGS := -nostartfiles -shared -Wl,-z,now,-z,relro,-z,defs,-z,nodelete \
    -Wl,--gc-sections,--as-needed,-O1,--version-script=shim/exports.map

# The shim and the command share everything but the hooks.
COMMON := $(wildcard $(addsuffix /*.c,$(addprefix shim/,base config core log state http)))
HOOKS := $(wildcard shim/hooks/*.c shim/hooks/*/*.c shim/host/*.c)
COMMAND := $(wildcard tools/*.c $(patsubst %,tools/%/*.c,check cli common fleet live report run))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

# Any tools/*/*.mk or tests/*/*.mk may add targets, and append to these. The Debian packages that
# it needs go in a file in tools/setup.d.
#   COMMAND, COMMAND_OBJECTS, COMMAND_LIBS   the command's sources, other objects and libraries
#   GENERATED                                files that must exist before its sources compile
#   TEST_PROGRAMS                            what the integration tests need built
#   CI_TARGETS                               what .ci/run makes between lint and test
#   INSTALL_PROGRAMS, INSTALL_DATA           FILE:PATH pairs, with PATH relative to PREFIX
INSTALL_PROGRAMS := $(BUILD)/retrycap:bin/retrycap
INSTALL_DATA := $(BUILD)/libretrycap.so:lib/retrycap/libretrycap.so \
    LICENSE:share/doc/retrycap/LICENSE NOTICE:share/doc/retrycap/NOTICE

all: $(BUILD)/libretrycap.so $(BUILD)/retrycap

include tests/tests.mk
-include $(sort $(wildcard tools/*/*.mk tests/*/*.mk))

$(BUILD)/%.headers:
	@CC='$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(CFLAGS)' tools/setup --check-headers $*
	@mkdir -p $(@D) && touch $@
.PRECIOUS: $(BUILD)/%.headers

$(BUILD)/%.o: %.c Makefile | $(BUILD)/shim.headers
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# The shim has objects of its own, so that only it pays for link-time optimisation.
$(BUILD)/preload/%.o: %.c Makefile | $(BUILD)/shim.headers
	@mkdir -p $(@D)
	$(COMPILE) $(LTO) $(NO_FORTIFY) -c $< -o $@

# This hook must end in a jump, or the host's RUNPATH is lost.
$(BUILD)/preload/shim/hooks/dlopen.o: LTO := -O2 -foptimize-sibling-calls -fno-lto -fno-sanitize=all

# The one file that is run only if the processor has AVX2.
%/shim/base/hash_avx2.o: OWN_CFLAGS += $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),-mavx2)

$(BUILD)/llhttp/%.o: $(LLHTTP_SOURCE)/%.c Makefile | $(BUILD)/shim.headers
	@mkdir -p $(@D)
	$(COMPILE) -w -c $< -o $@

$(BUILD)/preload/llhttp/%.o: $(LLHTTP_SOURCE)/%.c Makefile | $(BUILD)/shim.headers
	@mkdir -p $(@D)
	$(COMPILE) $(LTO) -w -c $< -o $@

$(BUILD)/%.a:
	@mkdir -p $(@D) && $(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/common.a: $(call objects,$(COMMON)) $(LLHTTP)
$(BUILD)/command.a: $(call objects,$(COMMAND)) $(COMMAND_OBJECTS)
$(call objects,$(COMMAND)): | $(BUILD)/build.headers $(GENERATED)

$(BUILD)/libretrycap.so: $(call objects,$(addprefix preload/,$(HOOKS) $(COMMON))) \
    $(LLHTTP:$(BUILD)/%=$(BUILD)/preload/%) shim/exports.map
	$(CC) $(CFLAGS) $(LTO) $(SHIM_LDFLAGS) $(LDFLAGS) $(filter %.o,$^) \
	    $(COMMON_LIBS) -o $@

$(BUILD)/retrycap: $(call objects,$(COMMAND)) $(COMMAND_OBJECTS) $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(COMMON_LIBS) $(COMMAND_LIBS) \
	    $(LDLIBS) -o $@

INSTALLED = $(INSTALL_PROGRAMS) $(INSTALL_DATA)
source_of = $(word 1,$(subst :, ,$(1)))
place_of = "$(DESTDIR)$(PREFIX)/$(word 2,$(subst :, ,$(1)))"
define install_file
install -D -m $(1) $(call source_of,$(2)) $(call place_of,$(2))

endef

install: $(foreach pair,$(INSTALLED),$(call source_of,$(pair)))
	$(foreach pair,$(INSTALL_PROGRAMS),$(call install_file,755,$(pair)))
	$(foreach pair,$(INSTALL_DATA),$(call install_file,644,$(pair)))

uninstall:
	$(RM) $(foreach pair,$(INSTALLED),$(call place_of,$(pair)))
	@for folder in "$(DESTDIR)$(PREFIX)"/lib/retrycap "$(DESTDIR)$(PREFIX)"/share/doc/retrycap \
	    "$(DESTDIR)$(PREFIX)"/share/retrycap; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

# Targets that install packages build in a second make, which sees what they installed.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

lint:
	@tools/setup lint
	+@$(SUBMAKE) -s generated
	@CC='$(CC)' JOBS=$(JOBS) FLAGS='$(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS)' .ci/lint $(FILES)

generated: $(GENERATED)

ci-targets:
	@echo $(CI_TARGETS)

clean:
	$(RM) -r $(BUILD)

.PHONY: all install uninstall lint generated ci-targets clean
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules
-include $(shell find $(addprefix $(BUILD)/,preload shim tools tests) -name '*.d' 2>/dev/null)
