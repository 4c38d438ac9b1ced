$(BUILD)/tools/demo/client: $(BUILD)/tools/demo/client.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcurl -o $@

TEST_PROGRAMS += $(BUILD)/tools/demo/client

demo:
	@tools/setup demo
	+@$(SUBMAKE) -s all $(BUILD)/tools/demo/client
	@BUILD='$(BUILD)' tools/demo/run

.PHONY: demo
