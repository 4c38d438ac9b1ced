COMMAND_LIBS += -pthread
GENERATED += $(BUILD)/generated/report/page.css.inc
$(BUILD)/tools/report/page.o: $(BUILD)/generated/report/page.css.inc

$(addprefix $(BUILD)/tests/unit/report_,reader_test sorter_test wipe_test): $(BUILD)/command.a
