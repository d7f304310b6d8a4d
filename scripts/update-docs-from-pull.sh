#!/bin/sh
# Checks the documentation pages of the repository in the working directory. It does not pull.
#
#   (no option)  list the stale pages and rewrite docs-to-update.txt in the git directory
#   --update     regenerate them
#   --check      exit 1 if any is stale, for CI
#
# Further arguments go to libdoc, as in: --check --since origin/main
set -eu

libdoc=${LIBDOC_BIN:-$(git config --type=path libdoc.binary 2>/dev/null || echo libdoc)}
if ! command -v "$libdoc" >/dev/null 2>&1; then
    echo "libdoc is not on the PATH. Install it, or set LIBDOC_BIN to its path." >&2
    exit 2
fi

case ${1:-} in
"") exec "$libdoc" hooks run ;;
--update | --check)
    command=${1#--}
    shift
    exec "$libdoc" "$command" "$@"
    ;;
*)
    echo "usage: $0 [--update | --check] [libdoc options]" >&2
    exit 2
    ;;
esac
