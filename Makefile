# Debian packages. scripts/require.sh installs those that are missing.
BUILD_PACKAGES := gcc libc6-dev
VULKAN_PACKAGES := libvulkan1 mesa-vulkan-drivers
NODE_PACKAGES := nodejs npm
TEST_PACKAGES := $(BUILD_PACKAGES) $(VULKAN_PACKAGES) $(NODE_PACKAGES) g++ clang shellcheck fonts-dejavu-core \
	vulkan-validationlayers libvulkan-dev xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1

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
	shellcheck .ci/run scripts/*.sh fuzz/run.sh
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

.PHONY: abi-baseline
abi-baseline: header
	MESHLANE_RECORD_ABI=1 cargo test --locked --test ffi baseline::

header:
	scripts/header.sh

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund --ignore-scripts
	touch $@
