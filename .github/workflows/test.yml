name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Ubuntu has Chromium and Firefox only as snaps. In Debian, `make test` installs them as plain packages.
    container:
      image: golang:1.27-bookworm
      options: --init --shm-size=1g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
          cache-dependency-path: "**/package-lock.json"
      # The container's user does not own the checkout, and the container ends with the job.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: go mod tidy -diff
      - run: make test
