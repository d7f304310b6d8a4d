#!/bin/sh
# Builds libdoc, gets MaxText, documents all of it, and says where to look.
set -eu
cd "$(dirname "$0")/.."

if ! command -v cargo >/dev/null 2>&1; then
    echo "The demo builds libdoc with Rust, and cargo is not on the PATH. See https://rustup.rs" >&2
    exit 2
fi
cargo build --release --locked
maxtext=$(scripts/get-maxtext.sh)
cargo run --quiet --release --locked -- -C "$maxtext" generate --all
cargo run --quiet --release --locked -- -q -C "$maxtext" site

echo
echo "The pages are in workdir/maxtext/Library. Start with:"
for page in sharding.py.md train.py.md moe.py.md configuration.md; do
    find workdir/maxtext/Library -name "$page" -size +4k | sort | head -n 1 | sed 's/^/  /'
done
echo
echo "Or open the site in a browser, and press / to search:"
echo "  file://$maxtext/Library-site/index.html"
