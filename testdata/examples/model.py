# from tvm.script import ir as I
# from tvm.script import tirx as T
# from tvm.tirx.layout import Axis
# from tvm.script import relax as R

@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def fused_matmul_add_relu(x: T.Buffer((T.int64(16), T.int64(64)), "float32"), permute_dims: T.Buffer((T.int64(64), T.int64(32)), "float32"), dense_bias: T.Buffer((T.int64(32),), "float32"), compute_intermediate: T.Buffer((T.int64(16), T.int64(32)), "float32")):
        T.func_attr({"tirx.noalias": True})
        # with T.sblock("root"):
        matmul_intermediate = T.sblock_alloc_buffer((T.int64(16), T.int64(32)))
        T_add_intermediate = T.sblock_alloc_buffer((T.int64(16), T.int64(32)))
        for i0, i1, k in T.grid(T.int64(16), T.int64(32), T.int64(64)):
            with T.sblock("matmul"):
                v_i0, v_i1, v_k = T.axis.remap("SSR", [i0, i1, k])
                T.reads(x[v_i0, v_k], permute_dims[v_k, v_i1])
                T.writes(matmul_intermediate[v_i0, v_i1])
                with T.init():
                    matmul_intermediate[v_i0, v_i1] = T.float32(0.0)
                matmul_intermediate[v_i0, v_i1] = matmul_intermediate[v_i0, v_i1] + x[v_i0, v_k] * permute_dims[v_k, v_i1]
        for ax0, ax1 in T.grid(T.int64(16), T.int64(32)):
            with T.sblock("T_add"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(matmul_intermediate[v_ax0, v_ax1], dense_bias[v_ax1])
                T.writes(T_add_intermediate[v_ax0, v_ax1])
                T_add_intermediate[v_ax0, v_ax1] = matmul_intermediate[v_ax0, v_ax1] + dense_bias[v_ax1]
        for i0, i1 in T.grid(T.int64(16), T.int64(32)):
            with T.sblock("compute"):
                v_i0, v_i1 = T.axis.remap("SS", [i0, i1])
                T.reads(T_add_intermediate[v_i0, v_i1])
                T.writes(compute_intermediate[v_i0, v_i1])
                compute_intermediate[v_i0, v_i1] = T.max(T_add_intermediate[v_i0, v_i1], T.float32(0.0))

    @T.prim_func(private=True, s_tir=True)
    def transpose(dense_weight: T.Buffer((T.int64(32), T.int64(64)), "float32"), T_transpose: T.Buffer((T.int64(64), T.int64(32)), "float32")):
        T.func_attr({"op_pattern": 2, "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(T.int64(64), T.int64(32)):
            with T.sblock("T_transpose"):
                v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
                T.reads(dense_weight[v_ax1, v_ax0])
                T.writes(T_transpose[v_ax0, v_ax1])
                T_transpose[v_ax0, v_ax1] = dense_weight[v_ax1, v_ax0]

    @R.function
    def forward(x: R.Tensor((16, 64), dtype="float32"), dense_weight: R.Tensor((32, 64), dtype="float32"), dense_bias: R.Tensor((32,), dtype="float32")) -> R.Tensor((16, 32), dtype="float32"):
        R.func_attr({"num_input": 1})
        cls = Module
        with R.dataflow():
            permute_dims = R.call_tir(cls.transpose, (dense_weight,), out_ty=R.Tensor((64, 32), dtype="float32"))
            gv = R.call_tir(cls.fused_matmul_add_relu, (x, permute_dims, dense_bias), out_ty=R.Tensor((16, 32), dtype="float32"))
            R.output(gv)
        return gv
