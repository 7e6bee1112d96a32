name: runner test
description: Installs a released runner, and replays the repository's journals with no model.

inputs:
  paths:
    description: The journals or folders to replay, one a line. If empty, runner is only installed.
    default: .
  junit:
    description: A file to write the results to, as JUnit XML.
  version:
    description: A release, such as v0.2.0, or `latest`. The default is the tag after the action's `@`.
  from:
    description: An address or a folder that has a release's archives, in place of GitHub's.

runs:
  using: composite
  steps:
    - name: Install runner
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/install.sh"
      env:
        FROM: ${{ inputs.from }}
        REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ inputs.version || github.action_ref }}
    - name: Replay the journals
      if: inputs.paths != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/replay.sh"
      env:
        JUNIT: ${{ inputs.junit }}
        PATHS: ${{ inputs.paths }}
