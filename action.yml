name: derivcheck
description: Check every `=` of the LaTeX derivations in a repository
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  args:
    description: Further flags for `derivcheck check`, separated by spaces
    default: ""
  format:
    description: The format of the report
    default: github

runs:
  using: composite
  steps:
    - name: Identify the sources
      id: sources
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        hash=$("$GITHUB_ACTION_PATH/integrations/install/sources")
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
        echo "releases=$GITHUB_SERVER_URL/$REPOSITORY/releases/download" >> "$GITHUB_OUTPUT"

    - name: Restore derivcheck
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/derivcheck
        key: derivcheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.hash }}

    - name: Download or build derivcheck
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        RELEASES: ${{ steps.sources.outputs.releases }}
      run: |
        export DERIVCHECK_RELEASES=${DERIVCHECK_RELEASES:-$RELEASES}
        "$GITHUB_ACTION_PATH/integrations/install/install" "$RUNNER_TEMP/derivcheck"

    # Saved at once: a job that finds a typo fails, and would save nothing at its end.
    - name: Save derivcheck
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/derivcheck
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
      run: |
        read -r -a flags <<< "${ARGS//$'\n'/ }"
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        "$RUNNER_TEMP/derivcheck/bin/derivcheck" check --format "$FORMAT" "${flags[@]}" -- "${paths[@]}"
