@T.prim_func(s_tir=True)
def lookup(Table: T.Buffer((9, 4), "float32"), Ids: T.Buffer((3,), "int32"), Out: T.Buffer((3, 4), "float32")):
    Scaled = T.sblock_alloc_buffer((9, 4))
    Rows = T.sblock_alloc_buffer((3,), "int32")
    for i, j in T.grid(9, 4):
        with T.sblock("Scaled"):
            vi, vj = T.axis.remap("SS", [i, j])
            Scaled[vi, vj] = Table[vi, vj] * 0.5
    for i in range(3):
        with T.sblock("Rows"):
            vi = T.axis.spatial(3, i)
            Rows[vi] = Ids[vi] % 9
    for i, j in T.grid(3, 4):
        with T.sblock("Out"):
            vi, vj = T.axis.remap("SS", [i, j])
            Out[vi, vj] = Scaled[Rows[vi], vj]
