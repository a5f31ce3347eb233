# Records in the forms of old and new releases. add and multiply have the same arguments, and a
# faster record for a subtraction replays on both.
. setup.bash
apply kernels.py --database metaschedule "${haswell[@]}" --report --verify --depfile deps
head -n 1 deps
echo '== without the workloads, the fastest that replays is taken'
mv metaschedule/database_workload.json .
apply kernels.py --database metaschedule "${haswell[@]}" -f multiply --only-changed --report
mv database_workload.json metaschedule
echo '== other shapes have no record'
sed 's/24/48/g' kernels.py >longer.py
apply longer.py --database metaschedule "${haswell[@]}" -f add --report --require-scheduled | grep -v '^def\|^for'
echo '== and one that is given with -r is warned of'
apply longer.py -r metaschedule/database_tuning_record.json --record 1 -f add --only-changed
echo '== of two databases, the faster record counts'
apply kernels.py --database metaschedule --database version-1 "${haswell[@]}" --report | grep record
