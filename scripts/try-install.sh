#!/bin/sh
# Proves that an installed libdoc needs nothing of this checkout: try-install.sh LIBDOC
# In a new repository, it generates pages, hears from its hook after a merge, records a run, and builds the site.
set -eu
PATH=$(cd "$(dirname "$(command -v "${1:?give the path of a libdoc program}")")" && pwd):$PATH
unset LIBDOC_BIN
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

commit() {
    git add -A
    git -c user.name=Test -c user.email=test@example.invalid commit --quiet --message "$1"
}

git init --quiet --initial-branch main
echo 'def greet(name): ...' >hello.py
libdoc --quiet generate hello.py
libdoc --quiet init
commit "Add a page"
git switch --quiet --create change
echo 'def greet(name, loudly): ...' >hello.py
commit "Change its source"
git switch --quiet main
git merge --quiet change 2>&1 | grep 'new parameter'
python=$(command -v python3 || command -v python)
libdoc --quiet record -- "$python" -c 'import hello; hello.greet(b"you", True)'
libdoc --quiet update
grep --quiet bytes Library/hello.py.md
libdoc --quiet site
grep --quiet loudly Library-site/hello.py.html
test -s Library-site/libdoc-assets/style.css
echo "$1 generates, installs hooks, records and builds the site."
