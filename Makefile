# Debian packages. scripts/require.sh installs those that are missing.
BUILD_PACKAGES := gcc libc6-dev
VULKAN_PACKAGES := libvulkan1 mesa-vulkan-drivers
NODE_PACKAGES := nodejs npm
TEST_PACKAGES := $(BUILD_PACKAGES) $(VULKAN_PACKAGES) $(NODE_PACKAGES) g++ clang cmake ninja-build clang-format-19 shellcheck fonts-dejavu-core \
	vulkan-validationlayers libvulkan-dev xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
INSTALL_PACKAGES := $(BUILD_PACKAGES) binutils cmake
VERIFY_PACKAGES := $(INSTALL_PACKAGES) git pkg-config valgrind qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

NODE_PROJECTS := $(CURDIR) tests/oracle benches/race/js
NODE_MODULES := $(NODE_PROJECTS:%=%/node_modules)

# The C and C++ that is not generated.
C_SOURCES = $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cpp' '*.hpp' \
	':!include/meshlane.h' ':!include/meshlane/')

.PHONY: demo test test-tools format lint verify header abi-baseline gallery

demo:
	@scripts/require.sh $(BUILD_PACKAGES) $(VULKAN_PACKAGES)
	cargo run --profile demo --locked -p meshlane-demo

# Packages in one command have one set of features, and so share one build of the library.
TESTED := --locked -p meshlane -p meshlane-python -p meshlane-race --features meshlane-race/models

test: lint test-python
	cargo test $(TESTED)

test-tools:
	@scripts/require.sh $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory --silent $(NODE_MODULES)

format:
	@scripts/require.sh clang-format-19
	cargo fmt --all
	@clang-format-19 -i $(C_SOURCES)

lint: test-tools lint-python
	cargo fmt --all --check
	@clang-format-19 --dry-run --Werror $(C_SOURCES)
	git ls-files -z ':(attr:text=auto)' | xargs -0 grep -IlZ '' | xargs -0 npx lintspaces --editorconfig .editorconfig
	cargo clippy --locked --workspace --all-targets --features meshlane-race/io,meshlane-race/render -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	cargo clippy --locked --no-default-features --features shapes,optimize -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps
	scripts/check-manual.sh '$(TARGET_DIR)/doc/meshlane'
	cargo run --quiet --locked -p meshlane-header -- --check
	shellcheck .ci/run scripts/*.sh scripts/verify/*.sh fuzz/run.sh benches/race/*.sh
	npx eslint .
	npx tsc

verify: test-tools
	@scripts/require.sh $(VERIFY_PACKAGES)
	scripts/verify.sh $(CHECKS)

header:
	cargo run --quiet --locked -p meshlane-header

abi-baseline: header
	MESHLANE_RECORD_ABI=1 cargo test --locked --test ffi baseline::

gallery:
	@scripts/require.sh $(BUILD_PACKAGES) $(VULKAN_PACKAGES) fonts-dejavu-core
	cargo run --release --locked --example gallery -- /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf docs/images/gallery.png

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund --ignore-scripts
	touch $@

# Races. All but the kernels' own, which needs only the core, share one build of the library.
RACE := cargo run --release --locked -p meshlane-race --features io,render --bin

.PHONY: race race-tools race-solids race-shapes race-planet race-render race-record race-files race-growth race-process race-cook \
	race-poses race-world

race-tools:
	@scripts/require.sh $(BUILD_PACKAGES) $(NODE_PACKAGES) $(VULKAN_PACKAGES) g++ fonts-dejavu-core time
	@$(MAKE) --no-print-directory --silent $(NODE_MODULES)

# MESH is one file, and MODELS a folder of the public models that docs/performance.md names.
RACE_MESHES = $(if $(MESH),--mesh '$(MESH)',$(if $(MODELS),$(foreach name,spot fandisk stanford-bunny,--mesh $(MODELS)/$(name).obj)))

race: race-tools
	cargo build --release --locked -p meshlane-race --bin kernels
	benches/race/with-embree.sh '$(TARGET_DIR)/release/kernels' $(RACE_MESHES) $(OPTIONS)

race-solids race-shapes race-planet race-render race-record race-files: race-%: race-tools
	$(RACE) $*

# FILES lists models. race-poses takes one .glb with a skeleton and two clips.
race-poses: race-tools
	$(RACE) poses -- $(FILES) $(OPTIONS)

race-world: race-tools
	$(subst cargo run,cargo build,$(RACE)) world
	benches/race/with-embree.sh '$(TARGET_DIR)/release/world' $(OPTIONS) $(FILES)

race-cook: race-tools
	cargo build --release --locked
	$(RACE) cook -- --command '$(TARGET_DIR)/release/meshlane' $(filter-out --mesh,$(RACE_MESHES)) $(OPTIONS)

race-growth: race-tools
	cargo build --release --locked
	$(RACE) growth -- '$(TARGET_DIR)/release/meshlane'

race-process: race-tools
	cargo build --release --locked
	$(RACE) process -- '$(TARGET_DIR)/release/meshlane' 1 10

# Packaging. FEATURES lists cargo features, and an empty list gives the core alone.
PREFIX ?= /usr/local
FEATURES ?= default
TARGET_DIR := $(abspath $(or $(CARGO_TARGET_DIR),target))
FLAVOR := $(or $(shell echo $(FEATURES) | tr ', ' '--'),core)
CMAKE_DIR := $(TARGET_DIR)/cmake-$(FLAVOR)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := meshlane-$(VERSION)$(filter-out -default,-$(FLAVOR))-$(shell uname -m)-$(shell uname -s | tr A-Z a-z)

.PHONY: library install dist

# Cargo names the libraries alike whatever the features, so each set but the default is built apart.
library:
	@scripts/require.sh $(INSTALL_PACKAGES)
	cmake -S . -B '$(CMAKE_DIR)' --log-level=WARNING -DCMAKE_INSTALL_LIBDIR=lib '-DMESHLANE_FEATURES=$(FEATURES)' \
		$(if $(filter default,$(FLAVOR)),'-DMESHLANE_CARGO_TARGET_DIR=$(TARGET_DIR)')
	MAKEFLAGS=--no-print-directory cmake --build '$(CMAKE_DIR)'

install: library
	cmake --install '$(CMAKE_DIR)' --strip --prefix '$(PREFIX)'

dist: library
	rm -rf '$(TARGET_DIR)/dist/$(DIST)'
	DESTDIR= cmake --install '$(CMAKE_DIR)' --strip --prefix '$(TARGET_DIR)/dist/$(DIST)'
	tar -C '$(TARGET_DIR)/dist' --owner=0 --group=0 -czf '$(TARGET_DIR)/dist/$(DIST).tar.gz' '$(DIST)'
	@echo 'Wrote $(TARGET_DIR)/dist/$(DIST).tar.gz'

# Python. Each list of requirements gets an environment of its own.
PYTHON ?= python3
PYTHON_DIR := $(TARGET_DIR)/python
PYTHON_TOOLS := $(PYTHON_DIR)/test/bin

.PHONY: lint-python test-python race-python

$(PYTHON_DIR)/%/installed: python/requirements-%.txt
	@scripts/require.sh python3-venv
	$(PYTHON) -m venv --clear '$(@D)'
	'$(@D)/bin/pip' install --quiet --disable-pip-version-check --no-compile -r $<
	touch '$@'

lint-python: $(PYTHON_DIR)/test/installed
	'$(PYTHON_TOOLS)/ruff' format --no-cache --check python
	'$(PYTHON_TOOLS)/ruff' check --no-cache python
	cd python && '$(PYTHON_TOOLS)/mypy' --cache-dir '$(PYTHON_DIR)/mypy'

# maturin would build the library again with other flags, so the package is put together here.
test-python: test-tools $(PYTHON_DIR)/test/installed
	cargo build $(TESTED) --lib --tests
	rm -rf '$(PYTHON_DIR)/site' && cp -R python/package '$(PYTHON_DIR)/site'
	cp '$(TARGET_DIR)/debug/libmeshlane_python.so' '$(PYTHON_DIR)/site/meshlane/_native.abi3.so'
	PYTHONPATH='$(PYTHON_DIR)/site' '$(PYTHON_TOOLS)/pytest' --quiet python/tests

race-python: $(PYTHON_DIR)/race/installed
	@scripts/require.sh $(BUILD_PACKAGES)
	'$(PYTHON_DIR)/race/bin/pip' install --quiet --disable-pip-version-check ./python
	RAYON_NUM_THREADS=$(or $(THREADS),1) IGL_NUM_THREADS=$(or $(THREADS),1) \
		'$(PYTHON_DIR)/race/bin/python' python/race.py $(filter-out --mesh,$(RACE_MESHES))
