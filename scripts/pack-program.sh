#!/bin/sh
# Packs the program in a wheel as an archive of its own, and tries what that archive gives: pack-program.sh WHEEL ARCHIVE
set -eu
wheel=${1:?give the path of a wheel}
archive=${2:?give the path of the .tar.gz to write}
scripts=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

mkdir "$folder/packed" "$folder/unpacked"
"$(command -v python || command -v python3)" -m zipfile -e "$wheel" "$folder/wheel"
cp "$scripts/../LICENSE" "$folder"/wheel/*.data/scripts/* "$folder/packed"
# Python's zipfile drops the modes.
chmod 755 "$folder"/packed/libdoc*
(cd "$folder/packed" && tar -czf - LICENSE libdoc*) >"$archive"

tar -xzf - -C "$folder/unpacked" <"$archive"
"$folder/unpacked/libdoc" --version
"$scripts/try-install.sh" "$folder/unpacked/libdoc"
