- id: libdoc-check
  name: libdoc check
  description: Fails if a documentation page is stale or has a dead link.
  entry: libdoc check
  language: rust
  always_run: true
  pass_filenames: false
- id: libdoc-update
  name: libdoc update
  description: Updates and stages the documentation pages of what is staged.
  entry: libdoc hooks run --before-commit
  language: rust
  always_run: true
  pass_filenames: false
- id: libdoc-notice
  name: libdoc notice
  description: Says which documentation pages a merge made stale.
  entry: libdoc hooks run
  language: rust
  stages: [post-merge]
  always_run: true
  pass_filenames: false
  verbose: true
