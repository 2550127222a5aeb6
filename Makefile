# `make test` and `make test-agents` build the same packages, so the second compiles nothing.
NATIVE := --locked --workspace --exclude frontend
WASM := --locked --package frontend --target wasm32-unknown-unknown

.PHONY: run demo test test-agents lint screenshots watch debug-binary

# Serves the dashboard. For example: make run ARGS="~/code/app --port 4000"
run:
	@scripts/install build
	cargo run --locked --release -- serve $(ARGS)

# Serves a scratch repository whose plan is worked by a scripted agent.
demo:
	@scripts/install build
	cargo run --locked --release -- demo $(ARGS)

test: debug-binary
	@scripts/install end2end chromium
	cargo test $(NATIVE)
	cd end2end && npx playwright test

# The main job through a real agent program and a scripted model. Linux only.
test-agents: debug-binary
	@scripts/install agents
	end2end/agents/run

lint:
	@scripts/install build linters end2end
	cargo fmt --all --check
	cargo clippy $(NATIVE) --all-targets -- -D warnings
	cargo clippy $(WASM) -- -D warnings
	cd end2end && npm run --silent lint

screenshots: debug-binary
	@scripts/install end2end chromium
	node end2end/screenshots.js

# Rebuilds and reloads the page on every edit.
watch:
	@scripts/install build watch
	cargo leptos watch

# `cargo build` would leave out the features that dev-dependencies switch on, and so compile much again.
debug-binary:
	@scripts/install build
	cargo test $(NATIVE) --no-run
