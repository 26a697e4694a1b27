# Debian packages. scripts/require.sh installs those that are missing.
BUILD_PACKAGES := gcc libc6-dev
VULKAN_PACKAGES := libvulkan1 mesa-vulkan-drivers
NODE_PACKAGES := nodejs npm
TEST_PACKAGES := $(BUILD_PACKAGES) $(VULKAN_PACKAGES) $(NODE_PACKAGES) g++ clang shellcheck fonts-dejavu-core \
	vulkan-validationlayers libvulkan-dev xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
INSTALL_PACKAGES := $(BUILD_PACKAGES) binutils cmake
VERIFY_PACKAGES := $(INSTALL_PACKAGES) git pkg-config valgrind qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

NODE_PROJECTS := $(CURDIR) tests/oracle benches/race/js
NODE_MODULES := $(NODE_PROJECTS:%=%/node_modules)

.PHONY: demo test test-tools lint race header

demo:
	@scripts/require.sh $(BUILD_PACKAGES) $(VULKAN_PACKAGES)
	cargo run --release --locked -- demo -o demo.png

test: lint
	cargo test --locked

test-tools:
	@scripts/require.sh $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory --silent $(NODE_MODULES)

lint: test-tools
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --features meshlane-race/io,meshlane-race/render -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	shellcheck .ci/run scripts/*.sh scripts/verify/*.sh fuzz/run.sh
	npx eslint .
	npx tsc

.PHONY: race-files
race-files:
	@scripts/require.sh $(BUILD_PACKAGES) g++ time
	cargo build --release --locked -p meshlane -p meshlane-race --features meshlane-race/io --bin meshlane --bin files --bin process
	target/release/files
	target/release/process target/release/meshlane 1 3 10

race:
	@scripts/require.sh $(BUILD_PACKAGES) $(NODE_PACKAGES) g++
	@$(MAKE) --no-print-directory --silent benches/race/js/node_modules
	cargo run --release --locked -p meshlane-race --features io --bin kernels -- $(if $(MESH),--mesh '$(MESH)')

header:
	scripts/header.sh

# Packaging. FEATURES lists cargo features, and an empty list gives the core alone.
PREFIX ?= /usr/local
FEATURES ?= default
TARGET_DIR := $(abspath $(or $(CARGO_TARGET_DIR),target))
FLAVOR := $(or $(shell echo $(FEATURES) | tr ', ' '--'),core)
CMAKE_DIR := $(TARGET_DIR)/cmake-$(FLAVOR)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := meshlane-$(VERSION)$(filter-out -default,-$(FLAVOR))-$(shell uname -m)-$(shell uname -s | tr A-Z a-z)

.PHONY: library install dist abi-baseline verify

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

abi-baseline: header
	MESHLANE_RECORD_ABI=1 cargo test --locked --test ffi baseline::

verify: test-tools
	@scripts/require.sh $(VERIFY_PACKAGES)
	scripts/verify.sh $(CHECKS)

.PHONY: race-shapes
race-shapes:
	@scripts/require.sh $(BUILD_PACKAGES) $(NODE_PACKAGES) g++
	@$(MAKE) --no-print-directory --silent benches/race/js/node_modules tests/oracle/node_modules
	cargo run --release --locked -p meshlane-race --features io --bin shapes
.PHONY: race-render
race-render:
	@scripts/require.sh $(BUILD_PACKAGES) $(VULKAN_PACKAGES) g++
	cargo run --release --locked -p meshlane-race --features render --bin render

header:
	scripts/header.sh

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund --ignore-scripts
	touch $@

.PHONY: gallery race-solids race-planet
gallery:
	@scripts/require.sh $(BUILD_PACKAGES) $(VULKAN_PACKAGES) fonts-dejavu-core
	cargo run --locked --example gallery -- /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf docs/images/gallery.png

race-solids race-planet: race-%:
	@scripts/require.sh $(BUILD_PACKAGES) $(NODE_PACKAGES) g++
	@$(MAKE) --no-print-directory --silent benches/race/js/node_modules
	cargo run --release --locked -p meshlane-race --bin $*
