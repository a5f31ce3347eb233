# A plain loop rounds a long sum more than its schedule does, which is no difference; a lost term is.
set +e
cd "$SCRATCH" || exit
squares() { # dtype, rows, terms in a row, terms that are summed
    cat <<END
@T.prim_func(s_tir=True)
def squares(X: T.Buffer(($2, $3), "$1"), scale: T.$1, Y: T.Buffer(($2,), "$1")):
    S = T.sblock_alloc_buffer(($2,), "$1")
    for i, k in T.grid($2, $4):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = T.$1(0)
            S[vi] = S[vi] + X[vi, vk] * X[vi, vk]
    for i in range($2):
        with T.sblock("Y"):
            vi = T.axis.remap("S", [i])
            Y[vi] = T.fabs(S[vi]) * T.if_then_else(scale < 0, T.$1(0.5), T.$1(0.25))
END
}
verdict() { sed -n '1{s/ is .*//; p}'; }
for kernel in 'float32 2 4000000 4000000' 'float16 16 6000 6000' 'bfloat16 16 2000 2000'; do
    echo "== $kernel"
    # shellcheck disable=SC2086
    squares $kernel >plain.py
    tirsched plain.py --rules default -t native -o fast.py
    tirsched verify --native plain.py fast.py 2>&1 | verdict
done
echo '== bench, and a tolerance that the user sets'
squares float32 2 4000000 4000000 >plain.py
tirsched bench plain.py --rules default --threads 1 | wc -l
tirsched bench plain.py --rules default --rtol 0.0002 2>&1 | verdict
echo '== a fiftieth of the terms is lost'
squares float32 2 4000000 3920000 | tirsched - --rules default -t native -o short.py
tirsched verify --native plain.py short.py 2>&1 | verdict
echo '== half of them, where the plain sum has stopped growing'
squares bfloat16 16 2000 2000 >plain.py
squares bfloat16 16 2000 1000 | tirsched - --rules default -t native -o short.py
tirsched verify --native plain.py short.py 2>&1 | verdict
