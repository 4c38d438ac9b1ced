# What the subcommands share.
COMMAND_LIBS += -l:libyajl_s.a -lm
OWN_CPPFLAGS += -I$(BUILD)/generated

# A file's bytes, to include in an array's initialiser.
$(BUILD)/generated/%.inc: tools/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
