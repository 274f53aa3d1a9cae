VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python deploy/install_packages.py --constraint constraints.txt
# Each process has servers of its own. Tests often wait, so three keep two cores busy.
# By default xdist would not keep the order of tests/conftest.py, which has the slowest files first.
PARALLEL ?= -n 3 --dist loadfile --no-loadscope-reorder
# Where the trials keep their images.
export TRIAL_STORE ?= /var/cache/nightchart/trial

.PHONY: demo test test-unit test-all lint faults faults-hosts trial-build trial-image trial-systemd trial-kubernetes benchmarks

# Tests start hundreds of processes. Each would otherwise compile any source that has changed, and
# start thread pools that spin on the cores that the other test processes need.
unexport PYTHONDONTWRITEBYTECODE
test test-unit test-all: export OPENBLAS_NUM_THREADS = 1
test test-unit test-all: export OMP_WAIT_POLICY = PASSIVE

demo: .venv/runtime
	$(BIN)/nightchart demo

test: .venv/installed
	$(BIN)/pytest $(PARALLEL) -m "not extra"

# The tests that need no server and no language assets.
test-unit: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile -m "not (server or slow or extra)"

# Also the tests that need Chromium, Java, Prometheus or root.
test-all: .venv/installed
	$(BIN)/pytest $(PARALLEL)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# 120 random faults, the time that a night takes to get over a killed worker, and 10 source histories.
faults: .venv/installed
	$(BIN)/pytest -s tests/faults/long_form.py tests/faults/recovery.py tests/faults/long_history.py

# Three worker hosts in network namespaces, one of them cut off and healed. Needs root.
faults-hosts: .venv/installed
	$(BIN)/pytest -s tests/faults/three_hosts.py

# Builds deploy/Dockerfile with no registry or engine. Needs root, buildah and debootstrap.
trial-build: .venv/installed
	tests/deploy/trials/build.sh "$$TRIAL_STORE" $(if $(ASSETS),--build-context assets=$(ASSETS))

# A night and the worklist from that image. Also needs iproute2.
trial-image: trial-build
	$(BIN)/pytest tests/deploy/trials/image.py

# The same under the systemd units. Also needs systemd-container.
trial-systemd: trial-build
	$(BIN)/pytest tests/deploy/trials/units.py

# Applies deploy/kubernetes to a real API server. Needs kube-apiserver, etcd and kubectl on PATH.
# KEDA_CRD may name KEDA's definition of ScaledObject, against which those are then validated.
trial-kubernetes: .venv/installed
	$(BIN)/pytest tests/deploy/trials/kubernetes.py

benchmarks: .venv/installed
	$(INSTALL) --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks $(DATA)

$(BIN)/pip:
	@$(PYTHON) -c '' 2>/dev/null || { \
		echo "$(PYTHON) was not found. Install Python $(VERSION), with your system's packages or" \
			"'uv python install $(VERSION)', or name yours: make PYTHON=/path/to/python" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

# What a user needs.
.venv/runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

# Also the development tools.
.venv/installed: .venv/runtime
	$(INSTALL) --editable ".[dev,konlpy]"
	$(BIN)/python -m compileall -q cli config db nightchart scheduler tasks web workers
	touch $@
