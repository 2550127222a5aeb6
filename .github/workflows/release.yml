# Builds an archive for each platform when a tag such as v0.1.0 is pushed, and attaches them to a GitHub release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # The same as rust-version in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build for ${{ matrix.target }}
    strategy:
      matrix:
        # Each runner builds for itself, because scripts/dist runs the binary to write its completions.
        # Linux builds in Debian 12, because a binary may not start on a glibc older than the one it was built with.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: "rust:1.95.0-bookworm" }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Check that the tag matches the version
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error::The tag $GITHUB_REF_NAME does not match the version in Cargo.toml."
            exit 1
          fi

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Build the archive
        run: make dist
        env:
          # Keeps the tar of macOS from adding ._ files.
          COPYFILE_DISABLE: "1"

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/archives/sdlc-*-${{ matrix.target }}.tar.gz
          if-no-files-found: error

  publish:
    name: Publish the release
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true

      - name: Write the checksums
        run: sha256sum sdlc-*.tar.gz > SHA256SUMS

      - name: Attach the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        # The release already exists if it was made on GitHub's site, or if this job is run again.
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" sdlc-*.tar.gz SHA256SUMS --clobber
          else
            gh release create "$GITHUB_REF_NAME" sdlc-*.tar.gz SHA256SUMS \
              --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
          fi
