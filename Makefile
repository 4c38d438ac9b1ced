BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
OWN_CPPFLAGS := -D_GNU_SOURCE -Iinclude -I/usr/share/include/llhttp
OWN_CFLAGS := -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden -fno-plt -ffunction-sections -fdata-sections

# The shim and the command share everything but the hooks.
COMMON := $(wildcard $(addsuffix /*.c,$(addprefix shim/,base config core log state http)))
HOOKS := $(wildcard shim/hooks/*.c shim/hooks/*/*.c shim/host/*.c)
COMMAND := $(wildcard tools/*.c tools/report/*.c tools/live/*.c tools/fleet/*.c)
LLHTTP := $(addprefix $(BUILD)/llhttp/,api.o http.o llhttp.o)
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

all: $(BUILD)/libretrycap.so $(BUILD)/retrycap

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/llhttp/%.o: /usr/share/llhttp/%.c
	@mkdir -p $(@D)
	$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -w -c $< -o $@

$(BUILD)/common.a: $(call objects,$(COMMON)) $(LLHTTP)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/libretrycap.so: $(call objects,$(HOOKS)) $(BUILD)/common.a shim/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-z,nodelete,--gc-sections,-O1 \
	    -Wl,--version-script=shim/exports.map $(filter-out %.map,$^) -l:libinih.a -o $@

$(BUILD)/retrycap: $(call objects,$(COMMAND)) $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -l:libinih.a $(LDLIBS) -o $@

clean:
	$(RM) -r $(BUILD)

.PHONY: all clean
-include $(patsubst %.c,$(BUILD)/%.d,$(COMMON) $(HOOKS) $(COMMAND))
