name: Slow tests

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  slow:
    container: debian:bookworm
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - run: >-
          apt-get update -qq && apt-get install -y -qq --no-install-recommends
          ca-certificates git make gcc g++ cmake golang-go python3-venv python3-dev libseccomp2
          nodejs default-jdk-headless rustc cargo chromium-headless-shell firefox-esr
      - uses: actions/checkout@v4
      # With CI set, a skipped test fails. Here a few are skipped, for want of a newer toolchain or of network namespaces.
      - run: git config --global safe.directory "$PWD" && env -u CI make test-slow
