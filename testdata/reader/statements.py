@T.prim_func(s_tir=True)
def statements(A: T.Buffer((64,), "float32"), n: T.int32, p: T.handle("int8", "shared")) -> T.int32:
    assert n > 0, "n must be positive"
    tx = T.env_thread("threadIdx.x")
    T.launch_thread(tx, 32)
    Tile = T.alloc_shared((32,))
    Bytes = T.decl_buffer((16,), "int8", data=p, scope="shared")
    total = 0.0
    limit: T.let = n * 2
    step: T.int32 = 1
    while step < limit:
        step *= 2
        if step == 8: continue
        elif step > 32: break
        else: total += A[step]; Tile[tx] = total
    T.tvm_storage_sync("shared")
    for i in range(2, n, 3):
        A[4 * i : 4 * i + 4] = A[T.Ramp(0, 1, 4)] * 2
    with T.attr(T.comm_reducer(lambda x, y: T.max(x, y), [T.min_value("float32")]), "reduce_scope", 0):
        T.tvm_thread_allreduce(T.uint32(1), total, True, Tile[0], tx)
    T.call_packed("log", A, Bytes[0])
    T.evaluate(T.call_extern("fill", A.access_ptr("w", offset=8), dtype="int32"))
    return step
