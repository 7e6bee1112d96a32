# shellcheck shell=bash disable=SC2034
# What package.sh and install.sh agree on. GitHub sets the two variables, such as macOS and ARM64.
archive=$(echo "runner-$RUNNER_OS-$RUNNER_ARCH.tar.gz" | tr '[:upper:]' '[:lower:]')

digest() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1
}
