#!/bin/sh
# Posts a report of `libdoc impact --format markdown` to the pull request of a `workflow_run` event, or updates the
# comment that is there. It needs `gh` and `jq`.
#
# A fork controls the report, so that is only ever text: which pull request is meant comes from GitHub's event.
set -eu

report=${1:?usage: post-impact.sh REPORT}
marker='<!-- libdoc:impact -->'
issues="repos/$GITHUB_REPOSITORY/issues"

if [ -L "$report" ] || [ "$(head -n 1 "$report")" != "$marker" ] || [ "$(wc -c <"$report")" -gt 60000 ]; then
    echo "$report: is not a report of libdoc impact, and is not posted" >&2
    exit 2
fi

# The event lists no pull request from a fork, so it is found by its head. After a newer push there is none.
numbers=$(gh api --paginate "repos/$GITHUB_REPOSITORY/pulls?state=open&per_page=100" |
    jq -r --slurpfile event "$GITHUB_EVENT_PATH" '$event[0].workflow_run as $run | .[]
        | select(.head.sha == $run.head_sha and .head.repo.id == $run.head_repository.id) | .number')

for number in $numbers; do
    comment=$(gh api --paginate "$issues/$number/comments?per_page=100" |
        jq -r --arg marker "$marker" '.[] | select(.user.type == "Bot" and (.body | startswith($marker))) | .id' | head -n 1)
    if [ -n "$comment" ]; then
        gh api --silent --method PATCH "$issues/comments/$comment" --field "body=@$report"
    else
        gh api --silent --method POST "$issues/$number/comments" --field "body=@$report"
    fi
done
