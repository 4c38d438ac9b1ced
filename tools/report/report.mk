COMMAND_LIBS += -l:libyajl_s.a -lm -pthread
GENERATED += $(BUILD)/generated/page_css.inc
OWN_CPPFLAGS += -I$(BUILD)/generated

$(BUILD)/tools/report/page_style.o: $(BUILD)/generated/page_css.inc
$(BUILD)/generated/page_css.inc: tools/report/page.css
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(BUILD)/tests/unit/report_reader_test $(BUILD)/tests/unit/report_sorter_test: $(BUILD)/command.a
