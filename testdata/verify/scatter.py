n = TypeVar("n")
pages = TypeVar("pages")


@T.prim_func(s_tir=True)
def append(Cache: T.Buffer((pages, 4)), Rows: T.Buffer((n,)), Slots: T.Buffer((n,), "int32")):
    for i in range(n):
        with T.sblock("append"):
            vi = T.axis.spatial(n, i)
            Cache[Slots[vi] // 4, Slots[vi] % 4] = Rows[vi]
