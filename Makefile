# The vector kernels need this toolchain and experiment. Go fetches the toolchain by itself.
export GOTOOLCHAIN := go1.27.5
export GOEXPERIMENT := simd
export CGO_ENABLED := 0

# Recipes change folder.
ifneq ($(FACEVEIL_MODELS),)
override FACEVEIL_MODELS := $(if $(filter /%,$(firstword $(FACEVEIL_MODELS))),,$(CURDIR)/)$(FACEVEIL_MODELS)
export FACEVEIL_MODELS
endif

# Without these, as after a plain `go install`, the kernels' plain twins run.
PLAIN := GOTOOLCHAIN=auto GOEXPERIMENT=
KERNEL_PACKAGES = $(sort ./core $(addprefix ./,$(dir $(shell grep -rl --include='*.go' --exclude-dir=node_modules goexperiment.simd *))))
WASM_PACKAGES := ./core ./protocol ./server ./server/sqlstore ./internal/... ./wasm/...
UNIT_PACKAGES = $(shell go list ./... | grep -vE '/(e2e|cmd/wasmbuild)(/|$$)')
LINT_VERSION := v2.16.0
LINT := bin/lint-$(LINT_VERSION)/golangci-lint
OUT := dist
GORELEASER_VERSION := v2.18.2
GORELEASER := bin/goreleaser-$(GORELEASER_VERSION)/goreleaser
PLATFORMS := $(foreach system,linux darwin windows,$(system)/amd64 $(system)/arm64)

.PHONY: run worker build web dist test quick tools lint test-web test-go test-kernels trials fuzz bench clean
.NOTPARALLEL:

run: build
	bin/faceveil serve --demo $(ARGS)

# The Worker in real workerd on a local D1. FACEVEIL_ variables in the environment override its settings.
worker: web/node_modules/.package-lock.json
	go run ./cmd/wasmbuild -o build/worker worker
	cd web && FACEVEIL_ORIGIN="$${FACEVEIL_ORIGIN:-http://localhost:3000}" exec node --import tsx scripts/worker.ts \
		--dir ../build/worker --port 8787 --state ../.wrangler \
		--secrets "$${XDG_CONFIG_HOME:-$$HOME/.config}/faceveil/worker.env" $(ARGS)

build: web
	go build -trimpath -o bin/faceveil ./cmd/faceveil

# Builds the npm package, and the demo's site that the command embeds.
web: web/node_modules/.package-lock.json
	cd web && npm run build

web/node_modules/.package-lock.json: web/package-lock.json
	cd web && npm ci

$(GORELEASER):
	GOEXPERIMENT= GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION)

# As a snapshot, GoReleaser needs no tag and publishes nothing. It has no flag or variable that picks platforms.
dist: web $(GORELEASER)
	{ cat tools/release/goreleaser.yaml; printf '    targets:\n'; printf '      - %s\n' $(subst /,_,$(PLATFORMS)); } | \
		VERSION=$$(node -p 'require("./web/package.json").version') $(GORELEASER) release --snapshot --clean --config -
	$(if $(filter dist,$(OUT)),rm -rf dist && )mkdir -p "$(OUT)"
	cp build/release/faceveil-* build/release/SHA256SUMS build/staged/*.tgz "$(OUT)"

test: tools build lint quick test-kernels test-go trials
	@[ -n "$$FACEVEIL_DATA" ] || echo "Skipped: the tests on real people's data, since FACEVEIL_DATA is not set."
	@ls cmd/faceveil/internal/demo/site/faceveil/sface-* >/dev/null 2>&1 || \
		echo "Skipped: the tests of the default face model, since its weights did not download and FACEVEIL_MODELS is not set."

# The race detector needs cgo, and by default holds up the exit of each process for a second.
quick: test-web
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 FACEVEIL_DATA= go test -race -short $(UNIT_PACKAGES)

tools:
	scripts/install-test-tools.sh

$(LINT):
	GOEXPERIMENT= GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

lint: web $(LINT)
	$(LINT) run ./...
	GOEXPERIMENT= $(LINT) run $(KERNEL_PACKAGES)
	GOOS=js GOARCH=wasm $(LINT) run $(WASM_PACKAGES)
	cd web && npm run lint

test-web: web/node_modules/.package-lock.json
	cd web && npm test

# The liveness check's rates on real people. Skipped without FACEVEIL_DATA and FACEVEIL_MODELS.
trials: web/node_modules/.package-lock.json
	cd web && npm run trials

# One package at a time, since browsers and databases on a small machine starve each other.
test-go: web
	go test -p 1 -timeout 60m ./...

# Every kernel must give the same bytes: plain, at each vector width, and on arm64. So must fingerprints, also in wasm,
# whose loader has room for only a small environment.
test-kernels:
	$(PLAIN) go test $(KERNEL_PACKAGES)
	GODEBUG=simd=128 go test $(KERNEL_PACKAGES)
	if grep -qs avx2 /proc/cpuinfo; then GODEBUG=simd=256 go test $(KERNEL_PACKAGES); fi
	GOOS=js GOARCH=wasm go test -exec "env -i 'PATH=$$PATH' '$$(go env GOROOT)/lib/wasm/go_js_wasm_exec'" -run Golden ./fingerprint
ifeq ($(shell uname -sm),Linux x86_64)
	GOARCH=arm64 go test -exec qemu-aarch64 -run 'Golden|Reference' ./core
	GOARCH=arm64 GOEXPERIMENT= go test -exec qemu-aarch64 -run 'Golden|Reference' ./core
	GOARCH=arm64 go test -exec qemu-aarch64 -run Golden ./fingerprint
endif

fuzz:
	scripts/fuzz.sh

bench: web
	go run ./tools/bench $(ARGS)

clean:
	rm -rf bin build dist web/dist
