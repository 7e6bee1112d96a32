#!/usr/bin/env bash
# Installs a released program for the later steps of a job. action.yml sets FROM, REPOSITORY and VERSION.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/archive.sh"

releases=${GITHUB_SERVER_URL:-}/${REPOSITORY:-}/releases
if [ -n "${FROM:-}" ]; then
    from=$FROM
elif [[ ${VERSION:-} =~ ^v?([0-9]+\.[0-9]+\.[0-9]+.*)$ ]]; then
    from=$releases/download/v${BASH_REMATCH[1]}
elif [ "${VERSION:-}" = latest ]; then
    from=$releases/latest/download
else
    echo "error: '${VERSION:-}' is no release; give the action a \`version\` such as v0.2.0, or latest" >&2
    exit 1
fi

folder=$RUNNER_TEMP/magentic-runner
mkdir -p "$folder"
for file in "$archive" "$archive.sha256"; do
    if [ -d "$from" ]; then
        cp "$from/$file" "$folder"
    else
        curl --fail --silent --show-error --location --retry 3 "$from/$file" >"$folder/$file"
    fi || { echo "error: cannot get $file from $from; check \`version\`, or build runner with cargo" >&2; exit 1; }
done
if [ "$(digest <"$folder/$archive")" != "$(cat "$folder/$archive.sha256")" ]; then
    echo "error: $archive does not match its checksum; run the job again" >&2
    exit 1
fi
(cd "$folder" && tar -xzf "$archive")
echo "$folder" >>"$GITHUB_PATH"
