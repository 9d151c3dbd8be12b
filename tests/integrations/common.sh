# shellcheck shell=bash disable=SC2034,SC2016
# What the tests of the action and the hook share. To be read from the root of the repository.
root=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null DERIVCHECK_CACHE_DIR=$scratch/results
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
unset GITHUB_STEP_SUMMARY

# A post that declares nothing, and two scripts for sed.
post='Expanding, $$(u + v)^2 = u^2 + 2 u v + v^2$$'
typo='s/+ 2 u/- 2 u/'
renaming='s/\bv\b/w/g'

# expect STATUS TEXT COMMAND…
expect() {
    local status=0 output
    output=$("${@:3}" 2>&1) || status=$?
    if [ "$status" != "$1" ] || [[ $output != *"$2"* ]]; then
        printf '%s\nwanted status %s and "%s", got status %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output" >&2
        exit 1
    fi
}

commit_all() {
    git -C "$1" init --quiet
    git -C "$1" add .
    git -C "$1" commit --quiet --message test
}
