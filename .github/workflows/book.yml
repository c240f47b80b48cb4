# Tests and builds every push and pull request with the pinned packages, and publishes main.
name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest # has make, Chrome and Firefox
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version # 3.14
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: make lint lint-js
      - run: make test test-integration test-site
        env:
          HARD_EDGES_NO_SKIP: "1"
      - run: make pdf course # builds the book first, and adds these to its downloads
      - uses: actions/upload-artifact@v7
        with:
          name: course
          path: _build/course
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
