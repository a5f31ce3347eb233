# A runner needs no files of ours, and may quote its arguments as ssh does.
. setup.bash
export TILE_2=20 TILE_3=crash TILE_4=10
mkdir board
cat >remote <<'END'
#!/bin/sh
echo "$1" >>"$SCRATCH/logins"
shift
cd "$SCRATCH/board" && exec env -i PATH="$PATH" TMPDIR="$PWD" sh -c "$*"
END
chmod +x remote
space=(scale.py -r space.yaml -D 'tiles=[2, 3, 4]' -D 'probs=[1, 1, 1]')
tune "${space[@]}" --database db --runner './remote "the board"' | grep -v Abort
records db | sort
sort -u logins
ls board tmp
echo '== one that does not work leaves no record'
tune "${space[@]}" --database none --runner false
wc -c <none/tirsched.jsonl
