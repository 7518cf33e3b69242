# A tag such as v1.2.3 builds, checks and publishes. Started by hand, it stops before publishing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          # napi's toolchain links against glibc 2.17.
          - target: x86_64-unknown-linux-gnu
            os: ubuntu-24.04
            options: --use-napi-cross
            image: node:22-slim
          - target: aarch64-unknown-linux-gnu
            os: ubuntu-24.04-arm
            options: --use-napi-cross
            image: node:22-slim
          - target: x86_64-unknown-linux-musl
            os: ubuntu-24.04
            options: --cross-compile
            image: node:24-alpine
          - target: aarch64-unknown-linux-musl
            os: ubuntu-24.04-arm
            options: --cross-compile
            image: node:24-alpine
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
          - { target: aarch64-pc-windows-msvc, os: windows-11-arm }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: rustup target add ${{ matrix.target }}
      - name: Install the musl linker
        if: endsWith(matrix.target, '-musl')
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install ziglang==0.17.1 cargo-zigbuild==0.24.1
          echo "$RUNNER_TEMP/zig/bin" >> "$GITHUB_PATH"
      - run: npm run build -- --release --target ${{ matrix.target }} ${{ matrix.options }}
      - name: Load the binary and call a tool
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          if [ -n "$IMAGE" ]; then
            docker run --rm --volume "$PWD:/project:ro" "$IMAGE" node /project/scripts/check-binary.js
          else
            node scripts/check-binary.js
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: '*.node'
          if-no-files-found: error

  publish:
    name: Publish to npm
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      contents: read
      # For provenance and trusted publishing.
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/binaries
          merge-multiple: true
      - name: Assemble the packages
        run: |
          npm ci --ignore-scripts
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          node scripts/build-web.js
          node scripts/assemble.js "$RUNNER_TEMP/binaries" "$RUNNER_TEMP/packages"
      # The entry goes last, so that nobody can install it before its binaries exist. A rerun skips what is there.
      - name: Publish
        env:
          # Only a package's first release needs a token; later ones use trusted publishing.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; else tag=latest; fi
          for folder in "$RUNNER_TEMP"/packages/platforms/* "$RUNNER_TEMP/packages/entry"; do
            cd "$folder"
            release=$(node -p "const { name, version } = require('./package.json'); name + '@' + version")
            [ -n "$(npm view "$release" version 2>/dev/null)" ] || npm publish --provenance --access public --tag "$tag"
          done
