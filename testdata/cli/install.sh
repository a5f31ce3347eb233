build=$(dirname "$(command -v tirsched)")
make_here() { make -s -C ../.. BUILD="$build" -o "$build/tirsched" "$@"; }
root="$SCRATCH/my root"
make_here install DESTDIR="$root" PREFIX=/opt/x
(cd "$root" && find . -type f ! -name '*.5' | sort && diff -r opt/x/share/man/man5 "$OLDPWD/../../man" -x '*.1' && opt/x/bin/tirsched list rules | grep -c '^gpu.Fallback')
make_here uninstall DESTDIR="$root" PREFIX=/opt/x
echo "left: $(find "$root" -type f | wc -l)"

tar -xzf "$(make_here dist)" -C "$SCRATCH"
make -n -C "$SCRATCH"/tirsched-* check install >/dev/null && echo 'the tarball has all that make asks for'
