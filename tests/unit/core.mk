$(BUILD)/tests/unit/log_test: UNIT_LIBS += -l:libyajl_s.a
$(BUILD)/tests/unit/lock_test: $(BUILD)/shim/hooks/socket/lock.o
