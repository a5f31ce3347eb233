"""The installed package on TVM's objects."""

import pytest
import tirsched

tvm = pytest.importorskip("tvm")
numpy = pytest.importorskip("numpy")

from tvm import relax, te, topi  # noqa: E402
from tvm.relax.frontend import nn  # noqa: E402
from tvm.script import ir as I  # noqa: E402
from tvm.script import tirx as T  # noqa: E402

OPTIONS = {"rules": "default", "target": "llvm"}


class Net(nn.Module):
    def __init__(self):
        self.dense = nn.Linear(64, 32)

    def forward(self, x: nn.Tensor):
        return nn.op.softmax(self.dense(x))


def doubling(size, name="B", **attrs):
    source = te.placeholder((size,), name="A")
    result = te.compute((size,), lambda i: source[i] * 2, name=name, attrs=attrs)
    return te.create_prim_func([source, result]).without_attr("global_symbol")


def is_scheduled(func):
    return "tirx.is_scheduled" in func.attrs


def test_a_model_with_a_symbolic_size_computes_the_same():
    module, _ = Net().export_tvm({"forward": {"x": nn.spec.Tensor(("rows", 64), "float32")}})
    module = relax.get_pipeline("zero")(module)
    scheduled = tvm.transform.Sequential([tirsched.Pass(**OPTIONS)])(module)
    assert set(scheduled.get_global_vars()) == set(module.get_global_vars())
    assert scheduled["forward"].same_as(module["forward"])
    for var, func in module.functions_items():
        if isinstance(func, tvm.tirx.PrimFunc):
            assert is_scheduled(scheduled[var]) and not is_scheduled(func)
            assert set(scheduled[var].attrs.keys()) == {*func.attrs.keys(), "tirx.is_scheduled"}

    random = numpy.random.default_rng(0)
    inputs = [tvm.runtime.tensor(random.random(s, "float32")) for s in ((5, 64), (32, 64), (32,))]
    want, got = (
        relax.VirtualMachine(tvm.compile(each, target="llvm"), tvm.cpu())["forward"](
            *inputs
        ).numpy()
        for each in (module, scheduled)
    )
    numpy.testing.assert_allclose(got, want, rtol=1e-4)


def test_a_function_comes_back_as_one_for_the_current_target():
    with tvm.target.Target("cuda"):
        func = tirsched.apply(doubling(4096), rules="default")
    assert isinstance(func, tvm.tirx.PrimFunc) and "threadIdx.x" in func.script()


def test_sizes_of_one_name_keep_their_types():
    module = tvm.IRModule(
        {"wide": doubling(te.var("n", "int64")), "narrow": doubling(te.var("n", "int32"))}
    )
    scheduled = tirsched.apply(module, **OPTIONS)
    for name in ("wide", "narrow"):
        assert is_scheduled(scheduled[name])
        tvm.ir.assert_structural_equal(signature(scheduled[name]), signature(module[name]))


def test_a_size_that_is_also_a_parameter_stays_one_variable():
    n = te.var("n", "int64")
    source = te.placeholder((n + 1,), name="A")
    result = te.compute((n + 1,), lambda i: source[i] * 2, name="B")
    func = te.create_prim_func([source, n, result]).without_attr("global_symbol")
    scheduled = tirsched.apply(func, eval='sch.parallel("B.0")')
    tvm.ir.assert_structural_equal(signature(scheduled), signature(func))
    assert scheduled.body.block.body.extent.a.same_as(scheduled.params[1])


def signature(func):
    return func.with_body(tvm.tirx.Evaluate(0)).without_attr("tirx.is_scheduled")


def test_metadata_survives():
    weights = tvm.runtime.tensor(numpy.ones(2, "float32"))
    func = doubling(64, note="two\nlines").with_attr("weights", weights).with_attr("sizes", [1, 2])
    assert "metadata[" in func.without_attr("weights").script()
    scheduled = tirsched.apply(func, **OPTIONS)
    assert is_scheduled(scheduled) and list(scheduled.attrs["sizes"]) == [1, 2]
    assert scheduled.attrs["weights"].numpy().tolist() == [1, 1]
    assert "two\\\\nlines" in scheduled.script(show_meta=True)


def test_a_kernel_that_cannot_be_sent_is_named():
    module = tvm.IRModule({"a-b": doubling(64), "plain": doubling(64)})
    with pytest.warns(tirsched.ScheduleWarning, match="'a-b' is left unscheduled"):
        scheduled = tirsched.apply(module, **OPTIONS)
    assert is_scheduled(scheduled["plain"]) and scheduled["a-b"].same_as(module["a-b"])
    with pytest.raises(tirsched.Error):
        tirsched.apply(module, werror=True, **OPTIONS)


def test_calls_still_name_the_module_s_functions():
    text = """
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def square(x: T.float32) -> T.float32:
        return x * x

    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.sblock("A"):
                vi = T.axis.spatial(8, i)
                A[vi] = Module.square(A[vi])
"""
    module = tvm.script.from_source(text, {"I": I, "T": T})
    scheduled = tirsched.apply(module, eval='sch.unroll("A.i")')
    assert "T.unroll" in scheduled.script()
    calls = [each["main"].body.block.body.body.block.body.value for each in (module, scheduled)]
    assert calls[1].op.same_as(calls[0].op)
    tvm.ir.assert_structural_equal(calls[1].ty, calls[0].ty)


def test_a_refusal_passes_through_tvm():
    passes = tvm.transform.Sequential([tirsched.Pass(eval='sch.get_sblock("missing")')])
    with pytest.raises(tirsched.Error, match="no block") as caught:
        passes(tvm.IRModule({"main": doubling(8)}))
    assert (caught.value.status, caught.value.diagnostics[0].code) == (3, "refused")


def test_constant_weights_are_packed_once():
    random = numpy.random.default_rng(0)
    weights = [random.random((32, 40), "float32") for _ in range(2)]
    x = random.random((40, 32), "float32")
    builder = relax.BlockBuilder()
    builder.add_func(doubling(8), "unused")
    argument = relax.Var("x", relax.const(x).ty)
    with builder.function("main", [argument]):
        with builder.dataflow():
            first, second = (
                builder.emit_te(topi.nn.matmul, argument, relax.const(each)) for each in weights
            )
            total = builder.emit_output(builder.emit_te(topi.add, first, second))
        builder.emit_func_output(total)
    module = builder.get()

    packed = tirsched.Pass(**OPTIONS)(module)
    plain = tirsched.Pass(**OPTIONS, prepack=False)(module)
    assert {var.name_hint for var in packed.get_global_vars()} == {
        "main",
        "matmul",
        "add",
        "unused",
    }
    temporaries = [each["matmul"].script().count("alloc_buffer") for each in (packed, plain)]
    assert temporaries == [1, 2]
    assert plain["main"].same_as(module["main"])
    machine = relax.VirtualMachine(tvm.compile(packed, target="llvm"), tvm.cpu())
    got = machine["main"](tvm.runtime.tensor(x)).numpy()
    numpy.testing.assert_allclose(got, x @ sum(weights), rtol=1e-4)


@pytest.mark.parametrize("cpu", ["haswell", "alderlake", "skylake-avx512", "znver4"])
@pytest.mark.parametrize("types", [("uint8", "int8"), ("int8", "int8"), ("uint8", "uint8")])
def test_tvm_builds_the_dot_products(cpu, types):
    a, b = te.placeholder((16, 32), types[0], "A"), te.placeholder((32, 32), types[1], "B")
    k = te.reduce_axis((0, 32), "k")
    c = te.compute(
        (16, 32), lambda i, j: te.sum(a[i, k].astype("int32") * b[k, j].astype("int32"), k), "C"
    )
    target = tvm.target.Target({"kind": "llvm", "mtriple": "x86_64-linux-gnu", "mcpu": cpu})
    func = tirsched.apply(te.create_prim_func([a, b, c]), rules="default", target=target)
    code = tvm.tirx.build(func, target=target).inspect_source("asm")
    assert ("vpdpbusd" if cpu in ("alderlake", "znver4") else "vpmaddwd") in code
