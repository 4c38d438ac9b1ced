# TLS needs hiredis 1.0 or later, built with it. HIREDIS_SSL= builds without.
PKG_CONFIG ?= pkg-config
HIREDIS_SSL ?= $(shell $(PKG_CONFIG) --exists hiredis_ssl openssl 2>/dev/null && echo yes)
HIREDIS_SSL := $(HIREDIS_SSL)
OWN_CPPFLAGS += $(if $(HIREDIS_SSL),-DHAVE_HIREDIS_SSL)
COMMAND_LIBS += $(if $(HIREDIS_SSL),-lhiredis_ssl -lssl -lcrypto) -lhiredis

GENERATED += $(BUILD)/generated/fleet/bucket.lua.inc
$(BUILD)/tools/fleet/exchange.o: $(BUILD)/generated/fleet/bucket.lua.inc

# Phony, because PREFIX may differ from one `make install` to the next.
FLEET_UNIT := $(BUILD)/retrycap-fleet@.service
INSTALL_DATA += $(FLEET_UNIT):lib/systemd/system/retrycap-fleet@.service
$(FLEET_UNIT): tools/fleet/retrycap-fleet@.service.in
	@mkdir -p $(@D) && $(RM) $@
	sed 's|@PREFIX@|$(PREFIX)|' $< >$@
.PHONY: $(FLEET_UNIT)

$(BUILD)/tests/unit/fleet_test: $(BUILD)/command.a

bench-fleet:
	@tools/setup test
	+@$(SUBMAKE) -s all $(BUILD)/tests/integration/programs/storm
	@BUILD='$(abspath $(BUILD))' bats --tap tests/bench/fleet.bats
.PHONY: bench-fleet
