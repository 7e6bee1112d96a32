#!/usr/bin/env bash
# Packs a built program for a release: package.sh PROGRAM FOLDER
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/archive.sh"
program=$1 folder=$2

mkdir -p "$folder"
# Through stdout, since tar takes the drive of a Windows path for a host.
(cd "$(dirname "$program")" && tar -czf - "$(basename "$program")") >"$folder/$archive"
digest <"$folder/$archive" >"$folder/$archive.sha256"
