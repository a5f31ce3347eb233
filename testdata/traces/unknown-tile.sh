# A loop of symbolic length has no first tile. Each form of the trace says None for it, and replays.
cd "$SCRATCH"
cat >k.py <<'END'
n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A: T.Buffer((n,), "float32")):
    for i in range(n):
        with T.sblock("A"):
            vi = T.axis.spatial(n, i)
            A[vi] = T.float32(1)
END
cat >steps.yaml <<'END'
mark: false
steps:
  - sample_perfect_tile: {loop: A.0, n: 2, as: [tiles, size]}
  - split: {loop: A.0, factors: [tiles, size]}
END
tirsched k.py -r steps.yaml --trace trace.json >/dev/null
tirsched k.py -r steps.yaml --trace trace.py -o out.py
tirsched convert trace.py -o trace.yaml
for trace in trace.py trace.json trace.yaml; do
    cat $trace
    tirsched k.py -r $trace | diff out.py -
done
