# `make dist` runs this after `make web`. It sets VERSION, and appends the targets to the build at the end.
version: 2
project_name: faceveil
dist: build/release
snapshot:
  version_template: "{{ .Env.VERSION }}"

# The builder's own settings must not reach the binaries.
env: [CGO_ENABLED=0, GOFLAGS=-mod=readonly, GOWORK=off]

before:
  hooks:
    - rm -rf build/staged
    # `make web` can do without the face model's weights, and a release cannot.
    - node web/dist/bin/assets.js cmd/faceveil/internal/demo/site/faceveil
    - go run ./cmd/wasmbuild -o build/staged/worker worker
    - go run ./tools/release build/staged/worker/THIRD-PARTY-NOTICES.txt js wasm ./wasm/worker
    - npm pack ./web --loglevel=error --ignore-scripts --pack-destination build/staged

archives:
  - id: command
    name_template: "faceveil-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    wrap_in_directory: true
    format_overrides: [{ goos: windows, formats: [zip] }]
    # With owner, time and mode fixed, equal files give equal archives.
    builds_info: { owner: root, group: root }
    files:
      - src: LICENSE
        info: &fixed { owner: root, group: root, mtime: "2000-01-01T00:00:00Z", mode: 0644 }
      - { src: "build/staged/{{ .Os }}-{{ .Arch }}.txt", dst: THIRD-PARTY-NOTICES.txt, info: *fixed }
  - id: worker
    meta: true
    name_template: "faceveil-{{ .Version }}-worker"
    wrap_in_directory: true
    files:
      - { src: LICENSE, info: *fixed }
      - { src: build/staged/worker, dst: ., info: *fixed }

checksum:
  name_template: SHA256SUMS
  extra_files: [{ glob: build/staged/*.tgz }]

builds:
  - main: ./cmd/faceveil
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "946684800" # the time above
    hooks:
      pre: >-
        go run ./tools/release build/staged/{{ .Os }}-{{ .Arch }}.txt {{ .Os }} {{ .Arch }} ./cmd/faceveil
        web/THIRD-PARTY-NOTICES.txt
