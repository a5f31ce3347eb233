"""Running the program, and reading its messages."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

# A sequence repeats the option, and a mapping gives NAME=VALUE pairs. A target may also be a
# tvm.target.Target, or its description as a mapping.
Option = Union[
    None, bool, int, float, str, "os.PathLike[str]", Sequence[Any], Mapping[str, Any], Any
]


@dataclass(frozen=True)
class Diagnostic:
    """One message of the program. `code` is stable; the wording of `message` is not."""

    severity: str
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    function: str | None = None
    excerpt: str | None = None
    cell: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        function = f" (in {self.function})" if self.function else ""
        excerpt = f"\n{self.excerpt.rstrip()}" if self.excerpt else ""
        return f"{place}{': ' if place else ''}{self.message}{function}{excerpt}"


class Error(Exception):
    """The program failed. `status` is its exit code: 2 for bad input, 3 for a refusal."""

    def __init__(self, status: int, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(status, diagnostics)
        self.status = status
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        errors = [each for each in self.diagnostics if each.severity == "error"]
        return "\n".join(map(str, errors or self.diagnostics)) or f"exit {self.status}"


class ScheduleWarning(UserWarning):
    """What tirsched could not prove, or a function that it left alone."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def program_path() -> Path:
    here = Path(__file__).resolve().parent
    return here / "tirsched" if (here / "tirsched").exists() else here.parents[2] / "build/tirsched"


def arguments(name: str, value: Option) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        yield from [flag] if value else []
    elif name == "target" and isinstance(value, Mapping):
        yield f"{flag}={json.dumps(value)}"
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={item}" for key, item in value.items())
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from arguments(name, item)
    else:
        yield f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"


def read_diagnostic(line: str) -> Diagnostic:
    """A line that is no message comes from a crash, or from a kernel that prints."""
    if not line.startswith('{"severity"'):
        return Diagnostic("note", "remarks", line)
    return Diagnostic(**json.loads(line))


def warn(diagnostic: Diagnostic) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(ScheduleWarning(diagnostic), stacklevel=level)


def run(text: str, options: Mapping[str, Option]) -> str:
    """`tirsched apply` on a text. What --report and its like print goes to standard error."""
    words = [word for name, value in options.items() for word in arguments(name, value)]
    done = subprocess.run(
        [str(program_path()), "apply", "-", *words, "--diagnostics=json"],
        input=text.encode(),
        capture_output=True,
    )
    lines = done.stderr.decode(errors="replace").split("\n")
    diagnostics = [read_diagnostic(line) for line in lines if line]
    if done.returncode:
        raise Error(done.returncode, diagnostics)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warn(diagnostic)
        else:
            print(diagnostic.message.rstrip("\n"), file=sys.stderr)
    return done.stdout.decode()
