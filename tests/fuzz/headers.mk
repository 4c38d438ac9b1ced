# The command has a url_parse() too, and its archive comes first.
$(BUILD)/tests/fuzz/headers_fuzz: LDFLAGS += $(BUILD)/shim/http/url.o
