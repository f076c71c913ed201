name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: scripts/test

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo build --locked --all-targets
      - run: target/debug/scree doctor --size 320x180
      - name: One picture of each view
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          for view in lit albedo normals depth velocity triangles clusters instances lod raster overdraw materials pages uvs; do
            target/debug/scree render --size 320x180 --view "$view" -o "$view.png"
          done
      - run: cargo test --locked --lib -- can_be_saved_over
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: views-${{ matrix.os }}
          path: "*.png"
