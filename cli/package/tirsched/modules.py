"""TVM's objects as text for the program, and its answer as TVM's objects again."""

from __future__ import annotations

import ast
import re
import textwrap
import threading
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import tvm
import tvm_ffi
from tvm.script import tirx as T

from .constants import CONSTANTS, constant_params, with_packed_constants
from .program import Diagnostic, Error, Option, run, warn

MARK = "tirx.is_scheduled"
PREPACK = "meta_schedule.layout_rewrite_preproc"
DEFINITION = re.compile(r"^    def (\w+)\(", re.MULTILINE)
SHARED_SIZE = re.compile(r"^(\w+) = TypeVar\(", re.MULTILINE)
OWN_SIZE = re.compile(r"^        (\w+) = T\.(u?int\d+)\(\)\n", re.MULTILINE)
INTEGER_PARAM = re.compile(r"(?:(?<=\()|(?<=, ))(\w+): T\.(u?int\d+)(?=[,)])")
STAND_IN = "tirsched_parameter_"
# From a parameter's `T.Buffer((` to the end of its shape, where sizes may stand in quotes.
SHAPE = re.compile(r"T\.Buffer\(\((?:[^()\"]|\"[^\"]*\"|\((?:[^()]|\([^()]*\))*\))*\)")
METADATA = re.compile(r'^metadata = tvm\.ir\.load_json\((""".*?""")\)\n', re.MULTILINE | re.DOTALL)


def leave(name: str, why: str, options: Mapping[str, Option]) -> None:
    message = f"'{name}' is left unscheduled: {why}"
    if options.get("werror") or options.get("require_scheduled"):
        raise Error(3, [Diagnostic("error", "unscheduled", message, function=name)])
    warn(Diagnostic("warning", "unscheduled", message, function=name))


def is_plain(value: Any) -> bool:
    return isinstance(value, (bool, int, float, tvm.target.Target, tvm.tirx.IntImm)) or (
        isinstance(value, str) and value.isprintable()
    )


def with_plain_attrs(func: tvm.tirx.PrimFunc) -> tvm.tirx.PrimFunc:
    """No step looks at the other attributes, which may not survive printing."""
    for key, value in list(func.attrs.items()):
        if not is_plain(value):
            func = func.without_attr(key)
    return func


def with_old_attrs(new: tvm.tirx.PrimFunc, old: tvm.tirx.PrimFunc) -> tvm.tirx.PrimFunc:
    attrs = {**dict(new.attrs.items()), **{k: v for k, v in old.attrs.items() if k != MARK}}
    for key in ("global_symbol", CONSTANTS):
        if key not in old.attrs:
            attrs.pop(key, None)
    return tvm.tirx.PrimFunc(
        new.params, new.body, new.ret_type, tvm.ir.make_node("ir.DictAttrs", **attrs), old.span
    )


def printed(functions: Mapping[Any, tvm.tirx.PrimFunc]) -> tuple[str, Any]:
    """The text, and the objects that it calls `metadata`."""
    text = tvm.IRModule(dict(functions)).script(show_meta=True)
    table = METADATA.search(text)
    if not table:
        return text, None
    return text[: table.start()] + text[table.end() :], tvm.ir.load_json(ast.literal_eval(table[1]))


def scheduled_text(
    functions: dict[Any, tvm.tirx.PrimFunc], options: Mapping[str, Option]
) -> tuple[str, Any]:
    """A function that the program cannot read, as where metadata is an operand, is left out."""
    while functions:
        text, metadata = printed(functions)
        try:
            return run(text, {"stdin_name": "<module>", **options, "only_changed": True}), metadata
        except Error as error:
            causes = {
                function_at(text, each): each
                for each in error.diagnostics
                if each.severity == "error" and each.code != "no-target"
            }
            culprits = [var for var in functions if var.name_hint in causes]
            if error.status != 2 or not culprits:
                raise
            for var in culprits:
                leave(var.name_hint, causes[var.name_hint].message, options)
                del functions[var]
    return "", None


def function_at(text: str, diagnostic: Diagnostic) -> str | None:
    if diagnostic.file != "<module>" or not diagnostic.line:
        return None
    names = DEFINITION.findall("\n".join(text.split("\n")[: diagnostic.line]))
    return names[-1] if names else None


def definitions(text: str) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each function's name and text, and the types of the sizes that the module declares."""
    head, *functions = re.split(r"^(?=    @T\.prim_func)", text, flags=re.MULTILINE)
    shared = dict.fromkeys(SHARED_SIZE.findall(head), "int64")
    for function in functions:
        yield DEFINITION.findall(function)[0], function, shared


def parsed(
    definition: str, shared: Mapping[str, str], names: Mapping[str, Any]
) -> tvm.tirx.PrimFunc:
    """TVM confuses the sizes of a module's functions, and 0.26 cannot read their declarations.
    So it reads one function at a time, and is given a variable for each size or integer parameter.
    """
    dtypes = {**shared, **dict(OWN_SIZE.findall(definition) + INTEGER_PARAM.findall(definition))}
    sizes = {name: tvm.tirx.Var(name, dtype) for name, dtype in dtypes.items()}
    source = SHAPE.sub(lambda shape: shape[0].replace('"', ""), OWN_SIZE.sub("", definition))
    source = textwrap.dedent(INTEGER_PARAM.sub(rf"{STAND_IN}\g<0>", source))
    func = tvm.script.from_source(source, extra_vars={**names, **sizes}, check_well_formed=False)
    given = {STAND_IN + name: var for name, var in sizes.items()}
    params = [given.get(param.name, param) for param in func.params]
    return tvm.tirx.PrimFunc(params, func.body, func.ret_type, func.attrs)


def caller(var: tvm.ir.GlobalVar, func: tvm.tirx.PrimFunc) -> Callable[..., Any]:
    """What `Module.name` stands for in a function that is read alone."""

    def call(*args: Any) -> Any:
        return tvm.ir.Call(var, list(args), ret_ty=func.ret_type)

    return call


def schedule_module(module: tvm.IRModule, options: Mapping[str, Option]) -> tvm.IRModule:
    kernels = {
        var: func for var, func in module.functions_items() if isinstance(func, tvm.tirx.PrimFunc)
    }
    if options.get("target") is None and not options.get("recipe"):
        options = {**options, "target": tvm.target.Target.current(allow_none=True)}
    constants = constant_params(module) if options.get("prepack") is not False else {}
    options = {**options, "prepack": bool(constants)}
    # A name is any string to TVM, but must be an identifier in the text.
    sent = {}
    for var, func in kernels.items():
        if var.name_hint.isidentifier():
            sent[var] = with_plain_attrs(func)
            if var in constants:
                sent[var] = sent[var].with_attr(CONSTANTS, constants[var])
        else:
            leave(var.name_hint, "its name is no identifier", options)
    text, metadata = scheduled_text(sent, options)
    result = module.clone()
    originals = {var.name_hint: var for var in kernels}
    calls = {var.name_hint: caller(var, func) for var, func in kernels.items()}
    names = {"T": T, "metadata": metadata, "Module": SimpleNamespace(**calls)}
    for name, definition, sizes in definitions(text):
        try:
            func = parsed(definition, sizes, names)
        except tvm.error.DiagnosticError as error:
            leave(name, f"TVM cannot read its schedule: {str(error).splitlines()[0]}", options)
        else:
            result[originals[name]] = with_old_attrs(func, kernels[originals[name]])
    return with_packed_constants(result) if constants and PREPACK in text else result


def schedule(program: Any, options: Mapping[str, Option]) -> Any:
    if isinstance(program, tvm.IRModule):
        return schedule_module(program, options)
    return schedule_module(tvm.IRModule({"main": program}), options)["main"]


class PassError(Error):
    """TVM raises a pass's exception anew from its class and its text; this gets back the rest."""

    latest = threading.local()

    def __init__(self, message: str = "") -> None:
        super().__init__(self.latest.error.status, self.latest.error.diagnostics)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Error, self.args


tvm_ffi.register_error("tirsched.Error", PassError)


def module_pass(options: Mapping[str, Option]) -> tvm.ir.transform.ModulePass:
    def transform(module: tvm.IRModule, context: tvm.ir.transform.PassContext) -> tvm.IRModule:
        try:
            return schedule_module(module, options)
        except Error as error:
            PassError.latest.error = error
            raise PassError() from None

    return tvm.ir.transform.module_pass(transform, opt_level=0, name="tirsched")
