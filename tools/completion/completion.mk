# Completion scripts, filled in by the program that tools/man/man.mk builds.

COMPLETIONS := $(BUILD)/completion/retrycap.bash $(BUILD)/completion/retrycap.zsh
# Debian's zsh looks in site-functions under /usr/local, and in vendor-completions under /usr.
ZSH_FOLDER ?= share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)
INSTALL_DATA += $(BUILD)/completion/retrycap.bash:share/bash-completion/completions/retrycap \
    $(BUILD)/completion/retrycap.zsh:$(ZSH_FOLDER)/_retrycap

$(COMPLETIONS): $(BUILD)/completion/%: tools/completion/% $(BUILD)/fill
	@mkdir -p $(@D)
	$(BUILD)/fill <$< >$@
