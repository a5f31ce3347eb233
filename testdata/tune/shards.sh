# Shards share only the untuned candidate, whether they append to one file at once or are joined later.
. setup.bash
export TILE_2=20 TILE_5=10
for shard in 1 2; do
    tune scale.py -r space.yaml --shard $shard/2 --database part$shard >/dev/null
done
mkdir joined
cat part1/tirsched.jsonl part2/tirsched.jsonl >joined/tirsched.jsonl
for shard in 0 1 2; do
    tune scale.py -r space.yaml --shard $shard/3 --database together >/dev/null &
done
wait
for database in joined together; do
    records $database | sort -u | xargs
    echo "$(records $database | grep -vc untuned) lines besides the untuned"
    tile_applied scale.py --database $database
done
