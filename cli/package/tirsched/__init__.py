"""Schedule TensorIR from Python: a thin layer over the `tirsched` program.

Keywords are the program's long options, with `_` for `-`. TVM is imported only when it is needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar, cast

from .program import Diagnostic, Error, Option, ScheduleWarning, run

if TYPE_CHECKING:
    import tvm

__all__ = ["Diagnostic", "Error", "Pass", "ScheduleWarning", "apply"]

Program = TypeVar("Program")


def apply(program: Program, **options: Option) -> Program:
    """Schedules TVMScript text, an IRModule or a PrimFunc, and returns the same kind.

    A refusal raises `Error`, and each warning is a `ScheduleWarning`.
    """
    if isinstance(program, str):
        return cast(Program, run(program, options))
    if not any(kind.__name__ in ("IRModule", "PrimFunc") for kind in type(program).__mro__):
        raise TypeError(f"expected text, an IRModule or a PrimFunc, not {type(program).__name__}")
    from . import modules

    return cast(Program, modules.schedule(program, options))


def Pass(**options: Option) -> tvm.ir.transform.ModulePass:
    """A TVM pass that schedules a module's PrimFuncs; without `target`, for TVM's current one."""
    from . import modules

    return modules.module_pass(options)
