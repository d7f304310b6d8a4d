# Updates the pages after each merge, for teams whose branches would otherwise conflict over them.
# Copy this to .github/workflows, and set the repository variable LIBDOC_REPOSITORY to libdoc's git URL.
name: Update documentation
on:
  push:
    branches: [main]
permissions:
  contents: write
concurrency:
  group: libdoc-update
  cancel-in-progress: true
jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # History lets a page follow a source that was renamed and edited at once.
          fetch-depth: 0
      - run: cargo install --locked --git "$LIBDOC_REPOSITORY" libdoc
        env:
          LIBDOC_REPOSITORY: ${{ vars.LIBDOC_REPOSITORY }}
      - name: Update and push
        run: |
          # Exit code 1 leaves some pages for a person; the others are still worth pushing.
          status=0
          libdoc update || status=$?
          git add --all Library
          if ! git diff --cached --quiet; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit --message "Update documentation pages"
            git push
          fi
          exit "$status"
