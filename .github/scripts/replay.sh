#!/usr/bin/env bash
# Runs `runner test`. action.yml sets PATHS, one a line, and JUNIT.
set -euo pipefail

arguments=(test)
[ -z "${JUNIT:-}" ] || arguments+=("--junit=$JUNIT")
arguments+=(--)
while IFS= read -r path; do
    [ -z "$path" ] || arguments+=("$path")
done <<<"$PATHS"
exec runner "${arguments[@]}"
