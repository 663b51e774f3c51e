version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The direction of imports, as docs/architecture.md shows it. A folder may import only these parts of the module.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          deny: &module [{ pkg: github.com/faceveil/faceveil/, desc: "imports point down; see docs/architecture.md" }]
          allow: [&internal github.com/faceveil/faceveil/internal/]
        core:
          files: ["${base-path}/core/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/faceveil/faceveil/internal/kernel, github.com/faceveil/faceveil/internal/pipeline]
        protocol:
          files: ["${base-path}/protocol/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        readers:
          files: ["${base-path}/embedfile/**", "${base-path}/fingerprint/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*internal, &core github.com/faceveil/faceveil/core]
        client:
          files: ["${base-path}/client/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*internal, *core, &protocol github.com/faceveil/faceveil/protocol]
        server:
          files: ["${base-path}/server/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*internal, *core, *protocol, &server github.com/faceveil/faceveil/server]
        eval:
          files: ["${base-path}/eval/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*internal, *core, *protocol, *server, github.com/faceveil/faceveil/client, github.com/faceveil/faceveil/eval]
        wasm:
          files: ["${base-path}/wasm/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*internal, *core, *protocol, *server, github.com/faceveil/faceveil/embedfile, github.com/faceveil/faceveil/wasm/]
        drivers:
          files: ["${base-path}/server/**", "${base-path}/eval/**", "${base-path}/wasm/**", "!${base-path}/server/database/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: modernc.org/sqlite, desc: &drivers a program links only the driver that it chooses }
            - { pkg: github.com/jackc/pgx, desc: *drivers }
            - { pkg: github.com/faceveil/faceveil/server/database, desc: *drivers }
        test-support:
          files: ["!${base-path}/e2e/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/faceveil/faceveil/e2e, desc: only tests use it }]
    misspell:
      ignore-rules: [enrol]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
