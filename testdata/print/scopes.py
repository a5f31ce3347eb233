@T.prim_func(s_tir=True)
def scopes(A: T.Buffer((8,), "float32"), n: T.int32):
    count: T.int32 = n + 1
    Tile = T.alloc_buffer((8,), scope="shared")
    tx = T.env_thread("threadIdx.x")
    with T.launch_thread(tx, 8):
        with T.attr(0, "first", 1):
            with T.attr(0, "second", "x"):
                Tile[tx] = A[tx]
    with T.launch_thread(tx, 8):
        half: T.let = Tile[tx] / 2
        scale = T.float32()
        A[tx] = T.Let(scale * scale, where={scale: half})
    while count > 0:
        count = count - 1
        if count == 3:
            break
    A[T.Ramp(0, 2, 4)] = A[T.Ramp(n, 1, 4)]
    assert n > 0, "n is positive"
