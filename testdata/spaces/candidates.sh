# Every candidate replays without a warning, keeps the result, and differs from the others; the
# first is the untuned default.
try_space() {
    local input=../rules/$1.py name=$2 target=$3 folder=$SCRATCH/$2
    tirsched space "$input" -f "$name" --rules default -t "$target" -o "$folder" --count 8 >/dev/null 2>&1
    for trace in "$folder"/*.py; do
        tirsched "$input" -f "$name" -r "$trace" -t "$target" --werror --verify -o "${trace%.py}.ir" 2>/dev/null
    done
    tirsched "$input" -f "$name" --rules default -t "$target" --trace - -o "$SCRATCH/default.ir" |
        grep 'sch\.' | diff - <(grep 'sch\.' "$folder/$name.000.py")
    echo "$name: $(cksum "$folder"/*.ir | cut -d' ' -f1 | sort -u | wc -l) different"
}
try_space products dense_relu cuda
try_space products matvec vulkan
try_space maps scale_shift metal
try_space rows softmax cuda
