# A reader's `pip install .` takes the newest releases, so try those weekly. Publishes nothing.
name: Newest releases

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-site, test-install]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version # 3.14
      - name: Replace the pins with the newest releases, and show what moved
        run: |
          rm requirements.txt
          make lock
          git diff --unified=0 requirements.txt
      - run: make ${{ matrix.target }}
