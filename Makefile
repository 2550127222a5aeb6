# `make test` and `make test-agents` build the same packages, so the second compiles nothing.
NATIVE := --locked --workspace --exclude frontend
CLUSTER := --features sdlc/temporal
WASM := --locked --package frontend --target wasm32-unknown-unknown

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
DIST := $(abspath $(TARGET_DIR)/dist/sdlc)

# Lets the compiler's allocator ask Linux for huge pages, which saves it most of its page faults.
QUICK := MALLOC_CONF=thp:always cargo build --locked --profile quick && $(TARGET_DIR)/quick/sdlc

.PHONY: run demo dist test test-corpus test-forges test-agents test-cluster trial replay survey soak bench lint screenshots watch debug-binary

# Serves the dashboard. For example: make run ARGS="~/code/app --port 4000"
run:
	@scripts/install build
	$(QUICK) serve $(ARGS)

# Serves a scratch repository whose plan is worked by a scripted agent.
demo:
	@scripts/install build
	$(QUICK) demo $(ARGS)

# One binary and its manual, as a tarball.
dist:
	@scripts/install build
	cargo build --locked --profile dist
	@scripts/dist $(DIST) $(TARGET_DIR)/archives

test: debug-binary
	@scripts/install end2end chromium sandbox test_programs
	cargo test $(NATIVE)
	node --test --test-reporter=spec end2end/layout/layout.test.js end2end/crash/crash.test.js
	cd end2end && npx playwright test

# Bad and honest changes in three languages, with their real test runners and linters.
test-corpus: debug-binary
	@scripts/install end2end linters corpus
	node --test --test-reporter=spec end2end/corpus/corpus.test.js

# One suite against a real Gitea server, and against stand-ins for GitHub and GitLab.
test-forges: debug-binary
	@scripts/install end2end test_programs gitea
	node --test --test-reporter=spec end2end/forges/*.test.js

# The main job through each real agent program and a scripted model. Linux only.
test-agents: debug-binary
	@scripts/install agents
	end2end/agents/run

# A server and workers around a real Temporal dev server. Linux only.
test-cluster:
	@scripts/install build temporal
	cargo test $(NATIVE) $(CLUSTER) --no-run
	node --test --test-reporter=spec --test-concurrency=1 end2end/cluster/*.test.js

# The main job on any repository, with no config. For example: make trial REPO=pallets/click AGENT=claude
trial: debug-binary
	@scripts/install sandbox $(if $(AGENT),agents)
	node end2end/trial/index.js '$(REPO)' $(AGENT)

# A repository's latest commits as one night's plan. For example: make replay REPO=pallets/click COMMITS=20
# With DEPENDENCIES=none the plan states none, so that its steps clash.
# With AGENT_SECONDS=30 the agents take about that long, and the night is compared with the shortest possible.
replay: debug-binary
	@scripts/install sandbox
	node end2end/replay/index.js '$(REPO)' $(or $(COMMITS),20) $(if $(filter none,$(DEPENDENCIES)),no-dependencies)

# The risk class of a clone's latest commits. For example: make survey REPO=~/code/click COMMITS=60 GATE=pytest
survey:
	@cargo run --quiet --locked --package git --example risk_survey -- $(REPO) $(or $(COMMITS),60) '$(GATE)'

# The crash test at length. For example: make soak SEED=7
soak: debug-binary
	KILLS=500 node --test --test-reporter=spec end2end/crash/crash.test.js

# For example: make bench ARGS="task size"
bench:
	@scripts/install build end2end chromium sqlite temporal
ifneq ($(filter-out workers crowd,$(or $(ARGS),all)),)
	cargo build --locked --profile dist
	SDLC_BIN=$(DIST) node end2end/bench/index.js $(filter-out workers crowd,$(ARGS))
endif
ifneq ($(filter workers crowd,$(or $(ARGS),workers)),)
	cargo build --locked --profile dist $(CLUSTER)
	SDLC_BIN=$(DIST) node end2end/bench/index.js $(filter workers crowd,$(or $(ARGS),workers crowd))
endif

lint:
	@scripts/install build linters actionlint end2end macos_target
	cargo fmt --all --check
	cargo clippy $(NATIVE) --all-targets -- -D warnings
	cargo clippy $(NATIVE) $(CLUSTER) -- -D warnings
	cargo clippy $(WASM) -- -D warnings
	scripts/check-macos
	PATH="$(CURDIR)/.tools/actionlint/bin:$$PATH" actionlint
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
