# `make settings-page` rewrites the table in docs/settings.md from include/config_keys.h.

SETTINGS_PAGE := $(BUILD)/tools/docs/settings_page
TEST_PROGRAMS += $(SETTINGS_PAGE)
INSTALL_DATA += tools/examples/retrycap.ini:share/doc/retrycap/examples/retrycap.ini

$(SETTINGS_PAGE): %: %.o $(BUILD)/tools/cli/keys.o $(BUILD)/common.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMON_LIBS) -o $@

settings-page: $(SETTINGS_PAGE)
	$< <docs/settings.md >$(BUILD)/settings.md
	cp $(BUILD)/settings.md docs/settings.md

.PHONY: settings-page
