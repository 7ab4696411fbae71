name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    # Its Chromium is an ordinary package, which Ubuntu's is not.
    container: debian:bookworm
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$PWD" && .ci/run
