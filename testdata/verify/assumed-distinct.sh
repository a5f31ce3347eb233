# Only the run that states the assumption may rely on it.
cp scatter.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched scatter.py --verify -o parallel.py -e 'sch.parallel(sch.get_loops("append")[0])' 2>warnings
grep -c warning: warnings
tirsched verify scatter.py parallel.py
