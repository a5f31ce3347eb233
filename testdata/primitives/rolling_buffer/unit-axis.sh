# An axis of one value that the ring has made opaque pins nothing, so the rules' trace replays.
cd "$SCRATCH"
cat >kernel.py <<'END'
@T.prim_func(s_tir=True)
def main(A0: T.Buffer((3,), "int32"), B2: T.Buffer((3,), "int32")):
    P1 = T.sblock_alloc_buffer((3,), "int32")
    B1 = T.sblock_alloc_buffer((3,), "int32")
    P2 = T.sblock_alloc_buffer((4,), "int32")
    for i0 in range(3):
        with T.sblock("S1"):
            v0 = T.axis.spatial(3, i0)
            P1[v0] = A0[v0] * 2
        with T.sblock("S1s"):
            v0 = T.axis.spatial(3, i0)
            B1[v0] = P1[v0] + 1
    for i0 in range(0, 4):
        with T.sblock("S2"):
            v0 = T.axis.spatial(4, i0)
            P2[v0] = B1[T.min(v0, 2)] + 1
    for i0 in range(0, 3):
        with T.sblock("S2w"):
            v0 = T.axis.spatial(3, i0)
            B2[v0] = P2[v0] - P2[v0 + 1]
END
cat >recipe.yaml <<'END'
steps:
- make_stages: {}
- transform_block_layout: {block: "S1", index_map: "lambda x0: [x0 // 3, x0 % 3]"}
- split: {loop: "S2w.0", factors: [null, 2], as: [tile, _]}
- compute_at: {block: "S2", loop: tile, preserve_unit_loops: true}
- rolling_buffer: {block: "S2", write_buffer_index: 0}
mark: false
END
tirsched kernel.py -r recipe.yaml --rules default -t metal --trace trace.py -o first.py
tirsched kernel.py -r trace.py --verify | grep -E 'opaque\(1|thread_binding'
