# Everything that a target needs beyond Go, Python 3 and make is installed under $(CACHE), without root.
CACHE ?= $(or $(SALTGATE_CACHE),$(HOME)/.cache/saltgate)
export SALTGATE_CACHE := $(CACHE)

LINT_VERSION := v2.15.0
LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := $(CACHE)/nfpm-$(NFPM_VERSION)/nfpm
UV := $(CACHE)/uv/bin/uv
# The judges are installed afresh when their requirements change.
INSTALLED := .installed-$(firstword $(shell cat internal/judge/*.txt | cksum))
SALT3008 := $(CACHE)/salt3008/$(INSTALLED)
SALT3006 := $(CACHE)/salt3006/$(INSTALLED)

.PHONY: bench build dist demo lab docs judges test test-full lint soak

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

VERSION ?= $(shell sed -n '/^.. [0-9]/ { s/^.. //p; q; }' CHANGELOG.md)
ARCHES ?= amd64 arm64
DIST ?= dist

# For each architecture: a folder with the static binary and its salt-proxy link, a deb and an rpm.
dist: $(ARCHES:%=dist-%)
	cd $(DIST) && sha256sum *.deb *.rpm linux-*/saltgate > SHA256SUMS

dist-%: OUT = $(DIST)/linux-$*
dist-%: $(NFPM)
	rm -rf $(OUT) && mkdir -p $(OUT)/share/doc/docs $(OUT)/share/doc/deploy
	CGO_ENABLED=0 GOOS=linux GOARCH=$* go build -trimpath -ldflags '-s -X saltgate/internal/version.release=$(VERSION)' -o $(OUT)/ ./cmd/saltgate
	ln -s saltgate $(OUT)/salt-proxy
	for shell in bash zsh fish; do CGO_ENABLED=0 go run -trimpath ./cmd/saltgate completion $$shell > $(OUT)/share/completion.$$shell || exit; done
	cp deploy/systemd/* $(OUT)/share/
	sed -e '/^. Two processes/d' -e '/salt-proxy@/d' -e 's/ (%i)//' -e 's/%i/$${PROXYID}/' deploy/systemd/saltgate@.service > $(OUT)/share/saltgate.service
	cp -r README.md CHANGELOG.md LICENSE $(OUT)/share/doc/
	cp -r $(filter-out %.go,$(wildcard docs/*)) $(OUT)/share/doc/docs/
	cp -r deploy/grafana deploy/prometheus $(OUT)/share/doc/deploy/
	chmod -R u=rwX,go=rX $(OUT)
	cd $(OUT) && for kind in deb rpm; do VERSION=$(VERSION) ARCH=$* $(NFPM) package --config $(CURDIR)/deploy/nfpm.yaml --packager $$kind --target .. || exit; done

# A real master, 50 simulated switches and one saltgate. The demo then stops; the lab stays up.
demo: build $(SALT3008)
	go run -trimpath ./e2e/demo

lab: build $(SALT3008)
	go run -trimpath ./e2e/demo -stay

# Rewrites the figures in docs/performance.md. For the parts and sizes: make bench ARGS=--help
bench: build $(SALT3008)
	go run -trimpath ./e2e/bench $(ARGS)

# Every test that needs no root.
test: judges
	go test -trimpath -race -timeout 20m ./...

# The tests that need root or Debian's servers, and the long ones. Their names begin with TestFull.
test-full: judges $(CACHE)/snmpsim/$(INSTALLED)
	go test -trimpath -tags full -timeout 25m -run '^TestFull' ./...

# Constant jobs under constant faults. `make test-full` runs a small one.
SOAK_DEVICES ?= 1000
SOAK_LENGTH ?= 20m
soak: $(SALT3008)
	go test -trimpath -tags full -count 1 -timeout 0 -v -run '^TestFullSoak$$' ./e2e -args -soak.devices $(SOAK_DEVICES) -soak.length $(SOAK_LENGTH)

lint: $(LINT)
	go vet -trimpath -tags full ./...
	@test -z "$$(gofmt -l .)" || { echo "run gofmt -w on:"; gofmt -l .; exit 1; }
	GOFLAGS="$$GOFLAGS -trimpath" $(LINT) run --build-tags full

# The pages that are generated from the table of functions.
docs:
	UPDATE_DOCS=1 go test -trimpath -run 'IsCurrent$$' ./docs ./proxy/modules

# The real Salt and NAPALM that the tests and the demo run against.
judges: $(SALT3008) $(SALT3006)

$(CACHE)/%/$(INSTALLED): | $(UV)
	python3 -m venv --clear --without-pip $(@D)
	$(UV) pip install --quiet --python $(@D)/bin/python --compile-bytecode \
		--requirement internal/judge/$*.txt --override internal/judge/overrides.txt
	touch $@

$(UV):
	python3 -m venv $(CACHE)/uv
	$(CACHE)/uv/bin/pip install --quiet uv

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(NFPM):
	GOBIN=$(@D) go install -trimpath github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
