# Works out what a pull request can affect. It has no secret and no right to write, so it is safe for forks.
# Copy this and libdoc-impact-comment.yml to .github/workflows, and replace OWNER/libdoc with libdoc's repository.
name: Impact
on: pull_request
permissions:
  contents: read
jobs:
  analyze:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge commit, and the base branch as its first parent.
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/libdoc@main
        with:
          step: analyze
