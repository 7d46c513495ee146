# Every other run has a fixed seed, so only this one can meet a case that nobody has seen.
name: Properties

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  properties:
    runs-on: ubuntu-latest
    env:
      PROPTEST_RNG_SEED: ${{ github.run_id }}
      PROPTEST_CASES: 1000
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal
      - name: Test with the seed ${{ github.run_id }}
        run: cargo +1.95 test --locked --no-fail-fast
