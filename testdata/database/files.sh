# What may be wrong with the files, and what does not matter.
. setup.bash
records=version-1/tirsched.jsonl
try() {
    echo "== $1"
    mkdir -p db && cat >"db/${2:-tirsched.jsonl}"
    apply kernels.py --database db "${haswell[@]}" -f dense --report | grep -v '^def\|^for\|alloc_buffer'
    rm -r db
}
{ printf '\xef\xbb\xbf# merged\n\n' && sed 's/$/\r/; s/":/":\t/g' $records; } | try 'a BOM, CRLF, tabs, a comment and a blank line'
head -n 2 $records | head -c -1 | try 'no last line break'
head -n 2 $records | head -c -40 | try 'a torn last line'
{ head -n 1 $records && printf '\0\0\0\0'; } | try 'zeros after a crash'
{ head -n 1 $records | head -c 150 && sed -n 2p $records; } | try 'a torn file joined to another'
{ head -n 1 $records | head -c -1 && sed -n 2p $records; } | try 'a file with no last line break joined to another'
sed 's/,"beats":{[^}]*}//' $records | try 'with no leader, the least time counts'
sed '5s/"Split"/"Splat"/' $records | try 'a leader that no longer replays'
try 'an empty file' </dev/null
sed '2s/"version":1/"version":2/' $records | try 'a later format'
sed '2s/"kernel":"[^"]*",//' $records | try 'a missing field'
sed '2s/"code":"./"code":"/' $records | try 'a short hash'
sed '2s/"seconds":\[/&"soon",/' $records | try 'a time that is none'
echo 'steps: []' | try 'another kind of file'
head -c -30 metaschedule/database_tuning_record.json | try "a torn line of MetaSchedule's" database_tuning_record.json | grep -v 'does not replay'
echo '[0, 1]' | try "no record of MetaSchedule's" database_tuning_record.json
try 'no records' other.txt </dev/null
echo '== no folder'
apply kernels.py --database nowhere
apply kernels.py --database $records
echo '== no output lands on the records'
tirsched kernels.py --database version-1 -o $records 2>&1
true
