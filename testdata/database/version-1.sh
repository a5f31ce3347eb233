# Databases of format version 1 must keep working: never rewrite version-1/ to make this pass.
. setup.bash
apply kernels.py --database version-1 "${haswell[@]}" --report --verify
grep -c is_scheduled out.py
echo '== the sizes of this run choose among those that were tuned'
apply kernels.py --database version-1 "${haswell[@]}" -f grow --only-changed --bind n=64 --report
echo '== names do not count'
sed 's/"dense"/"w_0"/; s/def dense/def other/; s/\bw\b/kernel/g' kernels.py >renamed.py
apply renamed.py --database version-1 "${haswell[@]}" -f other --only-changed --report --verify
echo '== nor does the dialect'
tirsched fmt kernels.py --dialect classic -o classic.py
apply classic.py --database version-1 "${haswell[@]}" --report | grep record
echo '== a record takes the place of the space that it came from'
apply kernels.py --database version-1 "${haswell[@]}" -r space.yaml -f dense --only-changed --report
echo '== other steps make another kernel, and the rules take what has no record'
apply kernels.py --database version-1 "${haswell[@]}" -f add -e 'sch.split("B.i", [None, 2])' --rules cpu.Fallback --report | grep '^add'
echo '== the trace replays without the database'
tirsched kernels.py --database version-1 "${haswell[@]}" --fast-math --trace trace.py -o tuned.py
tirsched kernels.py -r trace.py | diff - tuned.py | grep '^>' | sort -u
echo '== a record yields to a rule that packs constants once'
sed '/def dense/a\        T.func_attr({"layout_free_buffers": [1]})' kernels.py >constant.py
for rules in '' --rules=default; do
    apply constant.py --database version-1 "${haswell[@]}" -f dense --prepack $rules --report | grep ': '
done
