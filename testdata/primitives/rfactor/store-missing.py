@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 8), "float32"), at: T.Buffer((4,), "int32"), best: T.Buffer((4,), "float32")):
    for i, k in T.grid(4, 8):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                at[vi] = -1
                best[vi] = T.min_value("float32")
            x: T.let[T.int32] = T.Select(best[vi] >= A[vi, vk], at[vi], vk)
            y: T.let[T.float32] = T.Select(best[vi] >= A[vi, vk], best[vi], A[vi, vk])
            at[vi] = x
