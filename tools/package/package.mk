# make dist    $(BUILD)/retrycap-VERSION.tar.gz, from the files that git tracks
# make deb     $(BUILD)/retrycap_VERSION_ARCHITECTURE.deb, built from that tarball. Its maintainer
#              is DEBFULLNAME and DEBEMAIL, else git's user.name and user.email.

VERSION := $(shell sed -n 's/.*RETRYCAP_VERSION "\(.*\)"/\1/p' include/version.h)
RELEASE_DATE := $(shell awk '$$2 == "$(VERSION)" { print $$4; exit }' CHANGELOG.md)
TARBALL := $(BUILD)/retrycap-$(VERSION).tar.gz

INSTALL_DATA += $(foreach file,$(wildcard README.md CHANGELOG.md docs/*.* docs/images/*), \
    $(file):share/doc/retrycap/$(file))

dist:
	@tools/package/dist $(TARBALL) $(RELEASE_DATE)

deb: dist
	@tools/setup package
	@JOBS=$(JOBS) tools/package/deb $(TARBALL) $(VERSION) $(RELEASE_DATE)

.PHONY: dist deb
