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
  since:
    description: >-
      The revision to compare with. With `auto`, a pull request's base or the commit before a push;
      if empty, none
    default: auto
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
        # A binary that was built with a newer C library does not start with an older.
        libc=$(getconf GNU_LIBC_VERSION 2> /dev/null || true)
        echo "key=$RUNNER_OS-$RUNNER_ARCH-${libc// /}-$hash" >> "$GITHUB_OUTPUT"
        echo "releases=$GITHUB_SERVER_URL/$REPOSITORY/releases/download" >> "$GITHUB_OUTPUT"

    - name: Restore derivcheck
      id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/derivcheck
        key: derivcheck-${{ steps.sources.outputs.key }}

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
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/derivcheck
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Restore earlier results
      id: results
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/derivcheck-results
        key: derivcheck-results-${{ steps.sources.outputs.key }}-${{ github.sha }}
        restore-keys: derivcheck-results-${{ steps.sources.outputs.key }}-

    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
        SINCE: ${{ inputs.since }}
        BEFORE: ${{ github.event.before || github.event.merge_group.base_sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        DERIVCHECK_CACHE_DIR: ${{ runner.temp }}/derivcheck-results
      run: |
        "$GITHUB_ACTION_PATH/integrations/install/action" "$RUNNER_TEMP/derivcheck/bin/derivcheck"

    - name: Save the results
      if: ${{ !cancelled() && steps.results.outcome == 'success' && steps.results.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/derivcheck-results
        key: ${{ steps.results.outputs.cache-primary-key }}
