# A record for another target is never used in silence.
. setup.bash
for target in 'llvm -mcpu=haswell -num-cores=64' 'llvm -mcpu=znver4' 'llvm -mtriple=aarch64-linux-gnu' cuda; do
    echo "== $target"
    apply kernels.py --database metaschedule -t "$target" -f add -f multiply --report | grep -v '^def\|^for\|does not replay'
done
echo '== the record for this very target comes before a faster one'
sed -n '3 { s/haswell/znver4/; s/6e-06/8e-06/g; p; }' metaschedule/database_tuning_record.json >more
cat more >>metaschedule/database_tuning_record.json
apply kernels.py --database metaschedule -t 'llvm -mcpu=znver4' -f multiply --only-changed --report
echo '== with no target, several are warned of'
apply kernels.py --database metaschedule -f multiply --only-changed --report --werror
