# Builds the program for each system, tries it through action.yml, and for a tag publishes it.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, macos-26-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable && rustup default stable
      - if: runner.os != 'Linux'
        run: cargo build --locked --release
      - name: Build on Ubuntu 22.04's C library, so that the program runs with glibc 2.35
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" \
            --volume "$PWD:/project" --workdir /project \
            --volume "$(rustc --print sysroot):/rust:ro" \
            --env RUSTC=/rust/bin/rustc --env CARGO_HOME=/tmp/cargo \
            buildpack-deps:jammy /rust/bin/cargo build --locked --release
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        run: test "$(target/release/runner --version)" = "runner ${GITHUB_REF_NAME#v}"
      - run: .github/scripts/package.sh "target/release/runner$SUFFIX" archives
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - uses: ./
        with:
          from: archives
          paths: workflows
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: archives

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: archives
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" archives/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
