$(BUILD)/tests/unit/log_test: UNIT_LIBS += -l:libyajl_s.a
