"""Weights that are constants of a Relax function are packed once, when the module is scheduled."""

from __future__ import annotations

from typing import Any

import tvm
from tvm import relax

CONSTANTS = "layout_free_buffers"
PACKED = "_prepacked"  # what TVM adds to the name of a kernel whose packing it has split off


def constant_params(module: tvm.IRModule) -> dict[Any, list[int]]:
    """For each private kernel, the positions at which every call passes a constant."""
    constant = type(relax.const(0))
    call_tir = tvm.ir.Op.get("relax.call_tir")
    positions: dict[Any, set[int]] = {}

    def visit(node: Any) -> None:
        if not isinstance(node, relax.Call):
            return
        fields = getattr(node.args[1], "fields", ()) if node.op.same_as(call_tir) else ()
        here = {i for i, field in enumerate(fields) if isinstance(field, constant)}
        for var in (node.op, *node.args):
            if isinstance(var, tvm.ir.GlobalVar):
                positions[var] = positions.get(var, here) & here

    callers = [func for func in module.functions.values() if isinstance(func, relax.Function)]
    if not all("global_symbol" in func.attrs for func in callers):
        return {}  # TVM's pass would drop a private caller that is unused, with its calls unchanged
    for func in callers:
        relax.analysis.post_order_visit(func, visit)
    return {
        var: sorted(found)
        for var, found in positions.items()
        if found and "global_symbol" not in module[var].attrs
    }


@relax.expr_functor.mutator
class Renamer(relax.PyExprMutator):  # type: ignore[misc]
    def __init__(self, module: tvm.IRModule) -> None:
        super().__init__(module)
        self.new_vars: dict[str, Any] = {}

    def visit_global_var_(self, var: Any) -> Any:
        return self.new_vars.get(var.name_hint, var)


def with_packed_constants(module: tvm.IRModule) -> tvm.IRModule:
    """Runs the stages that only pack constants, and gives their kernels the results instead."""
    split = relax.transform.FoldConstant()(relax.transform.SplitLayoutRewritePreproc()(module))
    # TVM's pass renames the kernels, and drops the functions that nothing calls.
    kept = {var.name_hint: var for var in split.get_global_vars()}
    packed = {
        var.name_hint: split[var.name_hint + PACKED]
        for var in module.get_global_vars()
        if var.name_hint not in kept and var.name_hint + PACKED in kept
    }
    result = module.clone()
    for name in packed:
        del result[name]
    renamer = Renamer(result)
    for name, kernel in packed.items():
        renamer.new_vars[name + PACKED] = renamer.builder_.add_func(kernel, name)
    for var in kept.values():
        if isinstance(split[var], relax.Function):
            renamer.builder_.update_func(var, renamer.visit_expr(split[var]))
    return renamer.builder_.get()
