# A tag `vVERSION` makes a release. Started by hand, it only builds and tries the packages.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      BINARY: target/${{ matrix.target }}/release/derivcheck${{ matrix.ending }}
      PLATFORM: ${{ matrix.platform }}
      # So that the binary needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # Every platform must hash the same sources.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - name: Gather the licences of the bundled code
        run: rustup update stable && node integrations/notices/notices.mjs integrations/python/NOTICES.txt

      # On Linux this builds against an old glibc, and the other packages get the same binary.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          working-directory: integrations/python
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2014"
          args: --release --strip --out wheels

      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links integrations/python/wheels derivcheck
          derivcheck check derivations
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            test "$(derivcheck --version)" = "derivcheck ${GITHUB_REF_NAME#v}"
          fi

      - name: Make the archive and the extension
        run: |
          integrations/install/archive "$BINARY" "$PLATFORM" dist integrations/python/NOTICES.txt
          cp integrations/python/wheels/*.whl dist
          npm ci --prefix integrations/vscode --ignore-scripts
          node integrations/vscode/scripts/package.mjs "$BINARY" dist "$PLATFORM"

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: all
          merge-multiple: true
      - run: mkdir dist && mv all/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  marketplace:
    if: vars.PUBLISH_TO_MARKETPLACE == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: marketplace
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: npm ci --prefix integrations/vscode --ignore-scripts
      - uses: azure/login@v3
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          allow-no-subscriptions: true
      - run: integrations/vscode/node_modules/.bin/vsce publish --azure-credential --packagePath dist/*.vsix
