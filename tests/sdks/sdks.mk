# make test-sdks runs the tests of model SDKs. SDKS_PREFIX names a Python environment that has
# them; without it, micromamba creates one from conda-forge.
SDKS_PREFIX ?= $(BUILD)/sdks
SDKS := python=3.12 openai anthropic langgraph tenacity

$(BUILD)/sdks/bin/python:
	@command -v micromamba >/dev/null || { echo 'install micromamba, or set SDKS_PREFIX to' \
	    'a Python environment that has: $(SDKS)' >&2; exit 2; }
	micromamba create -y -q -p '$(abspath $(BUILD))/sdks' --override-channels -c conda-forge $(SDKS)

test-sdks: $(SDKS_PREFIX)/bin/python
	+@SDKS_PREFIX='$(abspath $(SDKS_PREFIX))' $(MAKE) --no-print-directory test \
	    TESTS=tests/sdks/sdks.bats

.PHONY: test-sdks
