#!/usr/bin/env bash
# Prints a pull request's comment: it lints a root module, and replays it beside its version on the base branch.
# Run it at the top of the repository. It exits 1 if the change has an error or exceeds a limit.
# usage: comment.sh BASE_REVISION ROOT [-var NAME=VALUE | -var-file FILE | an option of `drover simulate`]...
set -euo pipefail
base=${1:?Give the base revision, such as origin/main.}
root=${2:?Give the folder in which you run Terraform.}
shift 2

variables=()
previous=
for option in "$@"; do
  if [[ $option =~ ^--?var(-file)?(=|$) || $previous =~ ^--?var(-file)?$ ]]; then
    variables+=("$option")
  fi
  previous=$option
done

# The whole revision, since a root may use modules from anywhere in it.
mkdir .before
trap 'rm -rf .before' EXIT
git archive "$base" | tar -x -C .before

status=0
report() {
  local text
  text=$(drover "$@" --format markdown) || status=1
  printf '%s\n\n' "${text:-"**\`drover $1\` could not run.** The log of this job says why."}"
}
report lint "$root" "${variables[@]}"
if [ -d ".before/$root" ]; then
  report simulate ".before/$root" "$root" "$@"
else
  echo "This root is new, so there is nothing to compare it with."
fi
exit "$status"
