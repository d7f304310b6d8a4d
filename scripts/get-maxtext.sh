#!/bin/sh
# Puts MaxText into workdir/maxtext (or the folder given), as a libdoc root, and prints that folder.
#
# It clones $MAXTEXT_URL at a fixed commit, text files only. If that fails, or if MAXTEXT_URL is "pypi",
# it unpacks the PyPI release under src/ instead.
set -eu

url=${MAXTEXT_URL:-https://github.com/AI-Hypercomputer/maxtext}
commit=b646a5354ba40b886468c73d586186714b3a450d
release=maxtext==0.2.0
scripts=$(cd "$(dirname "$0")" && pwd)
folder=${1:-$(dirname "$scripts")/workdir/maxtext}

clone() {
    GIT_TERMINAL_PROMPT=0 git clone --quiet --no-checkout --filter=blob:none -- "$url" "$1" &&
        git -C "$1" sparse-checkout set --no-cone '*.py' '*.pyi' '*.yml' '*.yaml' '*.md' '*.rst' '*.sh' \
            '*.ini' '*.toml' '*.cfg' .gitignore &&
        git -C "$1" -c advice.detachedHead=false checkout --quiet "$commit"
}

unpack_release() {
    python3 -m pip download --quiet --no-deps --only-binary :all: --python-version 3.12 --dest "$staging" "$release"
    python3 -m zipfile -e "$staging"/*.whl "$1/src"
}

# The categories name paths of the commit, which the release lays out differently.
add_settings() {
    if [ -d "$1/.git" ]; then
        cp "$scripts/maxtext.libdoc.toml" "$1/libdoc.toml"
    else
        echo "# Makes this folder a libdoc root." >"$1/libdoc.toml"
    fi
}

if [ ! -e "$folder" ]; then
    mkdir -p "$(dirname "$folder")"
    staging=$(mktemp -d "$folder.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    if [ "$url" = pypi ]; then
        unpack_release "$staging/maxtext" >&2
    elif ! clone "$staging/maxtext" >&2; then
        echo "Could not clone $url, so using the PyPI release $release. It has no tests and another layout." >&2
        rm -rf "$staging/maxtext"
        unpack_release "$staging/maxtext" >&2
    fi
    add_settings "$staging/maxtext"
    mv "$staging/maxtext" "$folder"
elif [ ! -d "$folder/src" ]; then
    echo "$folder exists and is not MaxText. Remove it, or name another folder." >&2
    exit 2
elif [ ! -f "$folder/libdoc.toml" ]; then
    add_settings "$folder"
fi
echo "$folder"
