#!/bin/sh
# A pre-commit hook: `qvrbuild check` on a project as it is staged, whatever the working tree holds.
#
#     check-staged.sh [PROJECT [PATH...]]
#
# PROJECT is the folder of project.yaml, and each PATH is something outside it that the project
# reads. They start from the top of the repository, which is the default.
set -eu

top=$(git rev-parse --show-toplevel)
cd "$top"
[ $# -gt 0 ] || set -- .
project=$1
export GIT_LITERAL_PATHSPECS=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

# A commit that is all about something else. With nothing staged, someone has asked for a check.
is_elsewhere=false
if git diff --cached --quiet -- "$@" && ! git diff --cached --quiet; then
    is_elsewhere=true
fi

# The tree is just what would be committed: it has what a sparse checkout leaves out, and lacks
# what `git add -N` only announced.
tree=$(git write-tree)
export GIT_INDEX_FILE="$scratch/index"
git read-tree "$tree"
if [ -z "$(git ls-files -- "$project/project.yaml")" ]; then
    echo "check-staged.sh: $project/project.yaml is not staged; name the project's folder" >&2
    exit 2
fi
[ "$is_elsewhere" = false ] || exit 0
git ls-files -z -- "$@" >"$scratch/list"
git checkout-index -z --stdin --prefix="$scratch/top/" <"$scratch/list"

# Standard output only lists the files that are fine.
qvrbuild -C "$scratch/top/$project" check >/dev/null
