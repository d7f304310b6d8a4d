# Fails a pull request that makes a documentation page stale.
# Copy this to .github/workflows, and set the repository variable LIBDOC_REPOSITORY to libdoc's git URL.
name: Documentation is fresh
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge commit, and the base branch as its first parent.
          fetch-depth: 2
      - run: cargo install --locked --git "$LIBDOC_REPOSITORY" libdoc
        env:
          LIBDOC_REPOSITORY: ${{ vars.LIBDOC_REPOSITORY }}
      - run: libdoc check --since HEAD^1 --format github
