# What a language cannot express is refused at its line.
set +e
for lang in cuda opencl; do
    tirsched products.py -f halves --rules default -t "$([ $lang = cuda ] && echo metal || echo nvidia/nvidia-a100)" -o "$SCRATCH/foreign.py"
    (cd "$SCRATCH" && tirsched emit foreign.py -f halves --lang $lang 2>&1 | head -n 2 | cut -c 1-120 | tr -s ' ')
done
cd "$SCRATCH" || exit
try() {
    printf '@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((64,), "int32"), Y: T.Buffer((64,), "int8")):\n    S = T.sblock_alloc_buffer((64,), "int32", scope="%s")\n    for t in T.thread_binding(64, thread="%s"):\n        %b\n' "$1" "$2" "$3" >k.py
    tirsched emit k.py --lang "${4:-cuda}" 2>&1 >/dev/null | head -n 1
    echo "[exit ${PIPESTATUS[0]}]"
}
sum='with T.sblock("sum"):\n            k = T.axis.reduce(64, t)\n            with T.init():\n                S[0] = 0\n            S[0] = S[0] * %s + A[k]\n        A[t] = S[0]'
try warp threadIdx.x 'S[t] = t'
try local clusterCtaIdx.x 'A[t] = t'
try shared blockIdx.x "${sum/\%s/1}"
try local threadIdx.x "${sum/\%s/3}"
try local threadIdx.x 'if A[t] < 0:\n            break\n        A[t] = 0'
try shared threadIdx.x 'for k in range(4):\n            if A[t] == k:\n                break\n            S[t] = k\n            A[t] = S[63 - t]'
try local threadIdx.x 'T.tvm_storage_sync("global")'
try local threadIdx.x 'L = T.alloc_buffer((A[t],), "int32", scope="local")\n        L[A[0]] = 1\n        A[t] = L[A[1]]'
try local threadIdx.x 'A[t] = T.tvm_warp_shuffle(T.uint32(1), t, 0, 32, 32)' opencl
try local threadIdx.x 'with T.sblock("count"):\n            k = T.axis.reduce(64, t)\n            T.sblock_attr({"halide.atomic": 1})\n            Y[A[k]] = Y[A[k]] + T.int8(1)'
