# make manual    the manual pages and completion scripts, in $(BUILD)/man and $(BUILD)/completion
#
# $(BUILD)/fill makes them from the command's own tables, so it must run here. A cross build leaves
# them to `make manual` or `make install`, which compile it with CC_FOR_BUILD.

CC_FOR_BUILD ?= cc
# The processor and the C library, without the vendor, which gcc and clang spell differently.
target_of = $(shell $(1) -dumpmachine 2>/dev/null | sed 's/-.*-/-/')
CROSS := $(filter-out $(call target_of,$(CC)),$(call target_of,$(CC_FOR_BUILD)))

PAGES := retrycap.1 retrycap.ini.5 libretrycap.7
MANUAL := $(PAGES:%=$(BUILD)/man/%) $(COMPLETIONS)
INSTALL_DATA += $(foreach page,$(PAGES), \
    $(BUILD)/man/$(page):share/man/man$(subst .,,$(suffix $(page)))/$(page))
EXPORTS = $(shell sed -n 's/^ *\([A-Za-z_0-9]*\);$$/`\1`/p' shim/exports.map | paste -sd, | \
    sed 's/,/, /g')

manual: $(MANUAL)

ifeq ($(CROSS),)
all: manual
$(call objects,$(wildcard tools/man/*.c tools/completion/*.c)): | $(BUILD)/build.headers
$(BUILD)/fill: $(call objects,$(wildcard tools/man/*.c tools/completion/*.c)) $(BUILD)/command.a \
    $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMON_LIBS) $(COMMAND_LIBS) $(LDLIBS) -o $@
else
$(BUILD)/fill: $(BUILD)/retrycap $(wildcard tools/man/*.[ch] tools/completion/*.c)
	+$(MAKE) BUILD=$(BUILD)/native CC='$(CC_FOR_BUILD)' AR=ar CPPFLAGS= CFLAGS= LDFLAGS= LDLIBS= \
	    HIREDIS_SSL= $(BUILD)/native/fill
	cp $(BUILD)/native/fill $@
endif

# The pages give installed paths, so they are made anew whenever PREFIX differs from last time.
$(BUILD)/man/prefix: always
	@mkdir -p $(@D)
	@echo '$(PREFIX)' | cmp -s - $@ || { $(RM) $@ && echo '$(PREFIX)' >$@; }

$(PAGES:%=$(BUILD)/man/%): $(BUILD)/man/%: tools/man/%.in $(BUILD)/fill $(BUILD)/man/prefix \
    shim/exports.map CHANGELOG.md
	@$(RM) $@
	sed 's/@DATE@/$(RELEASE_DATE)/' $< | \
	    $(BUILD)/fill PREFIX='$(PREFIX)' VERSION=$(VERSION) EXPORTS='$(EXPORTS)' >$@

.PHONY: manual always
