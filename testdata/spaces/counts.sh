# Each tunable rule fills a request with results that differ, replay without a warning and keep
# what the kernel computes. With a target, the replay also checks the device's limits.
try_space() {
    local input=$1 name=$2 rule=$3 target=$4 count=$5 folder=$SCRATCH/$3-$2
    tirsched space "$input" -f "$name" --rules "$rule" -t "$target" -o "$folder" --count "$count" >/dev/null
    for trace in "$folder"/*.py; do
        tirsched "$input" -f "$name" -r "$trace" -t "$target" --werror --verify -o "${trace%.py}.ir"
    done
    tirsched "$input" -f "$name" --rules "$rule" -t "$target" --trace - -o "$SCRATCH/default.ir" |
        grep 'sch\.' | diff - <(grep 'sch\.' "$folder/$name.000.py")
    echo "$rule on $name: $(cksum "$folder"/*.ir | cut -d' ' -f1 | sort -u | wc -l) different"
}
try_space ../cpu/products.py odd cpu.Matmul 'llvm -mcpu=haswell' 32
try_space ../cpu/products.py odd gpu.Matmul cuda 32
try_space ../cpu/streams.py odd_dot_products cpu.Matmul llvm 8
try_space ../cpu/streams.py row_times_matrix cpu.Matmul llvm 8
try_space ../cpu/convolutions.py prime_width cpu.Conv 'llvm -mcpu=znver4' 8
try_space ../cpu/streams.py depthwise cpu.Conv llvm 8
try_space ../cpu/neighbours.py turned cpu.Normalize 'llvm -mcpu=haswell' 4
try_space ../cpu/neighbours.py enlarged cpu.Fallback 'llvm -mcpu=haswell' 4
