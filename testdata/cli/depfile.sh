. ./try.bash
mkdir 'my $dir#1'
mv split.yaml 'my $dir#1/split.yaml'
echo 'include: "my $$dir#1/split.yaml"' >top.yaml
tirsched input.py -r top.yaml -o out.py --depfile out.d
cat out.d
try tirsched input.py --depfile out.d

cat >Makefile <<'END'
out.py:
	@tirsched input.py -r top.yaml -o $@ --depfile out.d && echo make ran
include out.d
END
touch -d @100 input.py top.yaml my*/split.yaml
touch -d @200 out.py
make -q && echo 'make: up to date'
touch -d @300 my*/split.yaml
make -s

if command -v ninja >/dev/null; then
    printf '%s\n' 'rule schedule' '  command = tirsched $in -r top.yaml -o $out --depfile $out.d' \
        '  depfile = $out.d' 'build ninja.py: schedule input.py' >build.ninja
    ninja >/dev/null
    ninja | grep -q 'no work to do'
    touch -d tomorrow my*/split.yaml
    ninja -n | grep -q tirsched
fi

echo 'steps: []' >top.yaml
rm -r my*
touch -d @200 out.py
make -s
cp top.yaml 'a|b.yaml'
try tirsched input.py -r 'a|b.yaml' -o out.py --depfile out.d
