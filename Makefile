# Each target makes what it needs inside this folder: uv in .tools, the environment in .venv.
PYTHON ?= python3
export PIP_DISABLE_PIP_VERSION_CHECK := 1
UV := .tools/bin/uv
RUN := $(UV) run --quiet --locked
PARALLEL := -n auto --dist worksteal

.PHONY: demo test test-newest test-windows lint benchmark kit clean

demo: $(UV)
	@$(RUN) --no-dev sitesweep rehearse

test: $(UV)
	$(RUN) pytest $(PARALLEL)

# pipx and `uv tool` ignore uv.lock, so users get the newest versions that pyproject.toml allows.
NEWEST := build/newest
NEWEST_PYTHON ?= $(PYTHON)
test-newest: $(UV)
	$(UV) venv --quiet --clear --python $(NEWEST_PYTHON) $(NEWEST)
	$(UV) pip install --quiet --python $(NEWEST) --upgrade --group dev .
	$(UV) pip list --quiet --python $(NEWEST) | grep -Ei '^(asyncssh|cryptography|paramiko) '
	$(NEWEST)/bin/python -m pytest $(PARALLEL) tests/sweep tests/lab tests/test_manual.py \
		tests/evidence/test_verify.py tests/evidence/test_signing.py tests/evidence/test_format_1.py \
		tests/evidence/test_worker.py

# Needs root, Wine and the other programs that .ci/run installs.
test-windows: $(UV)
	$(RUN) tests/windows/under-wine $(UV)

lint: $(UV)
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy -p sitesweep
	$(RUN) mypy -p sitesweep --platform win32 --cache-dir .mypy_cache/win32
	$(RUN) mypy --cache-dir .mypy_cache/kit kit
	$(RUN) lint-imports

benchmark: $(UV)
	$(RUN) --group benchmark python -m tests.benchmarks.sweeps

kit: $(UV)
	$(RUN) python kit/build.py --uv $(UV) dist

clean:
	rm -rf .tools .venv build dist

# `pip --target` serves where Debian's Python has pip but no venv module.
$(UV):
	@echo "Installing uv into .tools" >&2
	@{ $(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet "uv>=0.9"; } \
		|| { rm -rf .tools && $(PYTHON) -m pip install --quiet --target .tools "uv>=0.9"; }
