# If this fails, `make manual` brings the page up to date.
../../tests/manual/primitives | diff -u ../../docs/primitives.md - || { echo "run: make manual"; exit 1; }
