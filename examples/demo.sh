#!/bin/sh
# Compresses this project's own source, gets it back, and shows where the bits went.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

show() { printf '\n$ %s\n' "$*"; "$@"; }

tar -C "$project" --exclude __pycache__ -cf source.tar mdlzip docs
cp "$project/corpora/loaded-die.txt" .

show mdlzip -v source.tar
if command -v xz >/dev/null; then echo "xz -9e makes it $(xz -9e -c source.tar | wc -c) bytes"; fi
show mdlzip -d source.tar.mdlz -o restored.tar
show cmp source.tar restored.tar
echo "identical"
show mdlzip report loaded-die.txt -m kt
