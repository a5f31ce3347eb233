# A function long enough for its nests to be kept in runs: steps and rules across the runs' ends.
stage() { # NAME LOOPS KINDS STATEMENT...
    printf '    for %s in T.grid(%s):\n        with T.sblock("%s"):\n' "$2" "${2//[a-z]/4}" "$1"
    printf '            %s = T.axis.remap("%s", [%s])\n' "v${2//, /, v}" "$3" "$2"
    printf '            %s\n' "${@:4}"
}
{
    printf '@T.prim_func(s_tir=True)\n'
    printf 'def main(B0: T.Buffer((4, 4), "int32"), B60: T.Buffer((4, 4), "int32")):\n'
    printf '    B%d = T.sblock_alloc_buffer((4, 4), "int32")\n' {1..59}
    for n in {1..60}; do
        out="B${n}[vi, vj]" in=B$((n - 1))
        if ((n % 5)); then
            stage "B$n" "i, j" SS "$out = ${in}[vj, vi] % 7 + $n"
        else
            stage "B$n" "i, j, k" SSR "with T.init():" "    $out = 0" \
                "$out = $out + ${in}[vi, vk] * B0[vk, vj]"
        fi
    done
} >"$SCRATCH/long.py"
cd "$SCRATCH"

cat >steps.yaml <<'END'
- split: {loop: B1.i, factors: [2, 2]}
- compute_at: {block: B8, loop: B9.i}
- reverse_compute_at: {block: B17, loop: B16.i}
- compute_inline: B24
- reverse_compute_inline: B33
- cache_read: {block: B50, read_buffer_index: 1, storage_scope: global, consumer_blocks: [B50], as: copy}
- compute_at: {block: copy, loop: B50.j}
- cache_write: {block: B40, write_buffer_index: 0, storage_scope: local}
- pad_einsum: {block: B55, padding: [1, 1, 3]}
- rfactor: {loop: B45.k, factor_axis: 0}
- merge: [B40_local.0, B40.i]
END
head -10 steps.yaml >legal.yaml
tirsched long.py -r legal.yaml --verify | grep -o 'T.sblock("[^"]*' | cut -c11- | xargs -n 16
tirsched long.py -r steps.yaml 2>&1 | head -1 | cut -d: -f1-6

for target in cuda llvm; do
    tirsched long.py --rules default -t $target --verify --trace trace.py -o ruled.py
    tirsched long.py -r trace.py | diff - <(grep -v is_scheduled ruled.py)
    echo "$target: $(grep -c 'with T.sblock' ruled.py) blocks"
done
