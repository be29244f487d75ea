# Short names for CMake, the tests and the linters. docs/contributing.md explains each.

JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
PYTHON ?= python3
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?=
export PYTHON

# Ninja keeps every core busy across layers. A folder that exists keeps its own generator.
generator = $$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)

MAKEFLAGS += --no-print-directory
venv := .venv/bin/python
c_files = $(shell find examples include src tests $(wildcard bench) -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
have_cmocka = $$(pkg-config --exists cmocka && echo ON || echo OFF)

# Each takes a folder, and the first two also take options for CMake.
configure = CMAKE_GENERATOR="$${CMAKE_GENERATOR:-$(generator)}" cmake -S . -B $(1) $(2) $(CMAKE_FLAGS)
compile = $(configure) && cmake --build $(1) --parallel $(JOBS)
ctest = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error
# tests/conftest.py groups the tests, and orders them.
pytest = $(venv) -m pytest --numprocesses $(JOBS) --maxprocesses 8 --dist loadgroup --no-loadscope-reorder
# Debian's modules are hidden from a node that is not Debian's, and eslint 9 must be told of .eslintrc.js.
eslint = NODE_PATH=/usr/share/nodejs ESLINT_USE_FLAT_CONFIG=false eslint

.PHONY: build demo wheel package test test-long quick sanitize fuzz lint format bench bench-details scaling clean test-tools lint-tools
.NOTPARALLEL:

build:
	@scripts/install.sh build
	@$(call compile,build,-DTELA_TESTS=$(have_cmocka))

# CUDA is slow to compile, so a first demo with no GPU goes without it. That build has a folder of
# its own, which leaves build/ free to find CUDA later.
demo:
	@scripts/install.sh build
	@if [ -f build/CMakeCache.txt ] || nvidia-smi -L >/dev/null 2>&1; then \
	    $(call compile,build,-DTELA_TESTS=$(have_cmocka)) --target tela_cli; \
	else \
	    $(call compile,build-demo,-DTELA_CUDA=OFF -DTELA_TESTS=OFF) --target tela_cli && \
	    mkdir -p build && cp build-demo/tela build/tela; \
	fi
	build/tela run examples/wound/biopsy.yaml --out runs/demo --force
	@printf '\nOpen the report in a browser:\n  %s/runs/demo/report.html\n' "$(CURDIR)"

wheel:
	@scripts/install.sh build wheel
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) scripts/wheel.sh $(CMAKE_FLAGS)

package:
	@scripts/install.sh build $$(test -f /etc/debian_version && echo deb)
	@$(call compile,build,-DTELA_TESTS=$(have_cmocka)) --target tela_cli tela_shared
	cpack --config build/CPackConfig.cmake -B dist
	@rm -rf dist/_CPack_Packages

test: test-tools build
	$(call ctest,build)
	$(pytest) -m "not long"

test-long: test-tools build
	$(venv) -m pytest -m long

quick: test-tools build
	$(call ctest,build) --exclude-regex '/[0-9]+_ranks' --label-exclude slow
	$(pytest) -m "not slow"

# Instrumented code is slow to optimise, so it gets -O1, and only the debug data that traces need.
sanitized = -DTELA_SANITIZE=ON -DTELA_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
sanitize: test-tools
	@$(call compile,build-sanitize,$(sanitized))
	$(call ctest,build-sanitize) --label-exclude slow
	TELA_PROGRAM="$(CURDIR)/build-sanitize/tela" $(pytest) -m "(sanitized or not slow) and not unsanitized"

fuzz: test-tools
	@scripts/install.sh fuzz
	@$(call compile,build-sanitize,$(sanitized)) --target tela_fuzz
	$(venv) tests/fuzz/campaign.py build-sanitize/tests/fuzz/tela_fuzz build-sanitize/campaign \
	    $(FUZZ_TARGETS) --seconds $(FUZZ_SECONDS) --jobs $(JOBS)

# Builds that CI has no time for.
bare = -DCMAKE_C_COMPILER=clang -DTELA_OPENMP=OFF -DTELA_CUDA=OFF -DTELA_MPI=OFF -DTELA_WERROR=ON
sysroot = $(CURDIR)/build-arm/sysroot
arm = --toolchain cmake/aarch64.cmake -DCMAKE_SYSROOT="$(sysroot)" -DTELA_WERROR=ON
raced = -DCMAKE_C_COMPILER=clang -DTELA_CUDA=OFF -DTELA_MPI=OFF -DTELA_WERROR=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1' -DCMAKE_C_FLAGS=-fsanitize=thread
same_bits = $(venv) -m pytest tests/ports/test_same_bits.py

.PHONY: ports port-clang port-arm arm races
ports: port-clang port-arm

port-clang: test-tools build
	@scripts/install.sh clang
	@$(call compile,build-clang,$(bare))
	$(call ctest,build-clang)
	TELA_PROGRAM="$(CURDIR)/build-clang/tela" $(pytest) -m "not long"
	TELA_OTHER="'$(CURDIR)/build-clang/tela'" $(same_bits)

arm:
	@scripts/install.sh build arm
	@scripts/sysroot.sh "$(sysroot)"
	@$(call compile,build-arm,$(arm))

# device/compiler needs this machine's cc to suit the program, and the rest are slow under QEMU.
unemulated = ^(device/compiler|faults/|models/(lung|wound)/|run/|view/)
port-arm: test-tools build arm
	TELA_CC=aarch64-linux-gnu-gcc $(call ctest,build-arm) --exclude-regex '$(unemulated)'
	TELA_OTHER="env TELA_CC=aarch64-linux-gnu-gcc qemu-aarch64 -L '$(sysroot)' '$(CURDIR)/build-arm/tela'" \
	    $(same_bits)

races: test-tools
	@scripts/install.sh clang
	@$(call compile,build-races,$(raced))
	scripts/races.sh build-races

lint: lint-tools
	@clang-format --dry-run --Werror $(c_files)
	$(venv) -m ruff format --check
	$(venv) -m ruff check
	$(venv) -m mypy python/tela scripts $(wildcard bench/*.py)
	shellcheck scripts/*.sh examples/slurm/*.sh .ci/run
	$(eslint) src/view/page
	@$(call configure,build-lint,--log-level=WARNING)
	@cmake --build build-lint --parallel $(JOBS) --target heart_write_header >/dev/null
	$(venv) scripts/tidy.py build-lint --jobs $(JOBS)

format: lint-tools
	@clang-format -i $(c_files)
	$(venv) -m ruff check --select I --fix
	$(venv) -m ruff format

bench: test-tools build
	$(venv) bench/run.py

bench-details: test-tools build
	$(venv) bench/details.py

scaling: test-tools build
	$(venv) bench/scaling.py

clean:
	rm -rf build-arm build-clang build-races
	rm -rf build build-demo build-lint build-sanitize build-wheel dist .mypy_cache .pytest_cache .ruff_cache

test-tools:
	@scripts/install.sh build test

lint-tools:
	@scripts/install.sh build test lint
