"""Random Python expressions of a wanted type. A few are of another, so that errors occur too."""

import random
import re
from dataclasses import dataclass, field

# <type> stands for an expression, <$type> for a variable, <+v> opens a scope in which v is an int.
FORMS: dict[str, list[str]] = {
    "int": [
        "<int> + <int>", "<int> - <int>", "<int> * <int>", "<int> // <int>", "<int> % <int>",
        "<int> & <int>", "<int> | <int>", "<int> ^ <int>", "<int> << <small>", "<int> >> <small>",
        "<int> ** <small>", "-<int>", "~<int>", "+<bool>", "abs(<int>)", "len(<sized>)",
        "min(<int>, <int>)", "max(<ints>, default=<int>)", "max(<ints>, key=<function>)",
        "sum(<ints>)", "sum(<ints>, <int>)", "<list>[<index>]", "<tuple>[<index>]",
        "<dict>[<key>]", "<dict>.get(<key>, <int>)", "<$dict>.pop(<key>, <int>)",
        "<$dict>.setdefault(<key>, <int>)", "<$list>.pop()", "<list>.index(<int>)",
        "<list>.count(<int>)", "<str>.find(<str>)", "<str>.count(<str>)", "int(<float>)",
        "int(<digits>)", "round(<float>)", "round(<int>, 1)", "ord(<str>[0])",
        "divmod(<int>, <int>)[<index>]", "pow(<int>, <small>, 7)", "<function>(<int>)",
        "<function>(*<tuple>[:1])", "next(<iterator>)", "next(<iterator>, <int>)",
        "<object>.size", "<object>.twice", "<object>.grow(<int>)", "<object>[<int>]",
        "getattr(<object>, <key>, <int>)", "(<int>).bit_length()", "<range>[<index>]",
        "math.floor(<float>)", "math.ceil(<int> / 3)", "math.gcd(<int>, <int>)",
        "math.prod(<ints>)", "<int> and <int>", "<int> or <int>", "(<$int> := <int>)",
        "functools.reduce(lambda a, b: a * 2 - b, <ints>, <int>)", "note(<int>)",
        "spread(<int>, *<list>, last=<int>, **<dict>)", "Pair(<int>, b=<int>).b",
        "Point(<int>).y", "Colour(<small>).value",
    ],
    "float": [
        "<float> + <number>", "<number> - <float>", "<float> * <number>", "<number> / <number>",
        "<float> // <number>", "<float> % <number>", "-<float>", "abs(<float>)", "float(<int>)",
        "float(<digits>)", "round(<float>, <small>)", "math.sqrt(<number>)", "<float> ** <small>",
        "2 ** -<small>", "max(<float>, <float>)", "math.log2(<number>)",
    ],
    "bool": [
        "<number> < <number>", "<int> <= <int> < <int>", "<any> == <any>", "<any> != <any>",
        "<str> < <str>", "<list> >= <list>", "<tuple> < <tuple>", "not <any>", "bool(<any>)",
        "<int> in <ints>", "<key> not in <dict>", "<str> in <str>", "<any> is None",
        "<$list> is <$list>", "<bool> and <bool>", "<bool> or <bool>", "<bool> ^ <bool>",
        "any(<ints>)", "all(<ints>)", "isinstance(<any>, (int, str))", "isinstance(<object>, Box)",
        "type(<any>) is list", "<str>.startswith(<str>)", "<str>.isdigit()", "callable(<any>)",
        "hasattr(<object>, <key>)", "<set> <= <set>", "<object> < <object>",
    ],
    "str": [
        "<str> + <str>", "<str> * <small>", "<str>[<slice>]", "<str>[<index>]", "str(<any>)",
        "repr(<any>)", "'%d-%s' % (<int>, <any>)", "'%5.2f|%-4d|%r' % (<number>, <int>, <str>)",
        "'%03x%%%e' % (<int>, <float>)", "'%(a)s' % <dict>", "'{}:{k!r}'.format(<any>, k=<str>)",
        "format(<int>, <int format>)", "format(<float>, <float format>)",
        "f'{<$int>:>{<small>}}_{<$str>!r}{{{<$list>}'", "f'{<$float>:.3f}{<$int> + 1}{<$int>=}'",
        "<str>.join(str(v) for v in <ints>)", "<str>.upper()", "<str>.title()", "<str>.strip()",
        "<str>.lstrip(<str>)", "<str>.replace(<str>, <str>)", "<str>.split(<str>)[<index>]",
        "<str>.split()[<index>]", "<str>.rpartition(<str>)[<index>]", "<str>.zfill(<small>)",
        "<str>.center(<small>, '*')", "type(<any>).__name__", "hex(<int>)", "bin(<int>)",
        "chr(97 + <int> % 26)", "<object>.name()", "Colour(<small>).name", "min(<str>, <str>)",
    ],
    "list": [
        "[<int>, <int>]", "[<int>, *<ints>]", "<list> + <list>", "<list> * <small>",
        "<list>[<slice>]", "list(<ints>)", "sorted(<ints>)", "sorted(<set>)", "<list>.copy()",
        "sorted(<ints>, key=<function>, reverse=<bool>)", "[<+v><int> for v in <-><ints>]",
        "[<+v><int> for v in <-><ints> if <+v><bool><->]", "copy.deepcopy(<list>)",
        "[<+v><+w><int><-> for v in <-><ints> for w in range(v % 3)]",
        "[f() for f in [lambda: v for v in <ints>]]", "[a - b for a, b in zip(<ints>, <ints>)]",
        "[i * v for i, v in enumerate(<ints>, <small>)]",
    ],
    "tuple": [
        "(<int>, <int>)", "(<int>,)", "(*<ints>, <int>)", "tuple(<ints>)", "<tuple> + <tuple>",
        "<tuple>[<slice>]", "divmod(<int>, <int>)", "Pair(<int>, <int>)",
    ],
    "dict": [
        "{<key>: <int>, <key>: <int>}", "{**<dict>, <key>: <int>}", "dict(<dict>, a=<int>)",
        "<dict> | <dict>", "<dict>.copy()", "dict(zip('abc', <ints>))",
        "{str(v): <+v><int><-> for v in <ints>}", "{k: v + 1 for k, v in <dict>.items()}",
    ],
    "set": [
        "{<int>, <int>}", "set(<ints>)", "<set> | <set>", "<set> & <set>", "<set> - <set>",
        "{v % 3 for v in <ints>}",
    ],
    "range": ["range(<small>)", "range(<index>, 6)", "range(7, <index>, -2)", "<range>[<slice>]"],
    "iterator": [
        "iter(<ints>)", "(<+v><int> for v in <-><ints>)", "map(<function>, <ints>)",
        "filter(<function>, <ints>)", "reversed(<list>)", "itertools.chain(<ints>, <ints>)",
        "itertools.islice(itertools.count(<int>), <small>)", "itertools.accumulate(<ints>)",
        "(a * b for a, b in itertools.product(<range>, <tuple>))",
    ],
    "function": [
        "lambda v: <+v><int><->", "lambda v, w=<int>: <+v><+w><int><-><->",
        "functools.partial(spread, <int>, last=<int>)", "<object>.grow",
    ],
    "object": ["Box(<int>)", "Crate(<int>)", "<object> + <int>", "copy.copy(<object>)"],
}  # fmt: skip

LITERALS: dict[str, list[str]] = {
    "int": ["0", "1", "2", "3", "5", "7", "-1", "-4", "16", "0x1f", "1_000", "2**31", "True"],
    "float": ["0.0", "0.5", "-2.5", "1e-5", "3.25", "1e16", "0.1", "123456.789"],
    "bool": ["True", "False"],
    "str": ["''", "'a'", "'a b'", '"it\'s"', "' x_y '", "'12'", "'a\\n'", "'é'", "r'\\t' 'b'"],
    "list": ["[]", "[1, 2, 3]", "[4, 0, -2, 4]"],
    "tuple": ["()", "(2, 1)", "(3, 5, 8)"],
    "dict": ["{}", "{'a': 1, 'b': 2}"],
    "set": ["set()", "{1, 2}"],
    "range": ["range(3)"],
    "iterator": ["iter([5, 6, 7])"],
    "function": ["abs", "note"],
    "object": ["Box(1)", "Crate(2)"],
    "small": ["0", "1", "2", "3"],
    "index": ["0", "0", "1", "-1", "2", "-3"],
    "slice": [":", "1:", ":2", "::-1", "-2:", "1:5:2", "3:0:-1", ":-1"],
    "key": ["'a'", "'b'", "'size'"],
    "digits": ["'12'", "' -3 '", "'1_0'", "'2.5'", "'x'"],
    "int format": ["'d'", "'+05d'", "'x'", "'#b'", "','", "'^7'", "'.1f'"],
    "float format": ["''", "'.2f'", "'e'", "'g'", "'10.3g'", "'.0%'", "'+.1e'"],
}

# Those whose text does not depend on an address or on hashing.
PRINTABLE = ["int", "float", "bool", "str", "list", "tuple", "dict"]
UNIONS = {
    "number": ["int", "float"],
    "sized": ["str", "list", "tuple", "dict", "set", "range"],
    "ints": ["list", "list", "tuple", "range", "iterator"],
    "any": PRINTABLE,
}

PRELUDE = """\
import collections, contextlib, copy, dataclasses, enum, functools, itertools, math, os
log = []
def note(value):
    log.append(repr(value))
    return value
def spread(first, *rest, last=0, **more):
    return first + 2 * len(rest) + 3 * last + sum(more.values())
Pair = collections.namedtuple("Pair", "a b")
@dataclasses.dataclass
class Point:
    x: int
    y: int = 4
class Colour(enum.Enum):
    RED = 1
    BLUE = 2
class Box:
    made = 0
    def __init__(self, size):
        self.size = size
        Box.made += 1
    def grow(self, by=1):
        self.size += by
        return self.size
    @property
    def twice(self):
        return 2 * self.size
    @classmethod
    def name(cls):
        return cls.__name__ + str(cls.made)
    def __add__(self, more):
        return type(self)(self.size + more)
    def __lt__(self, other):
        return self.size < other.size
    def __getitem__(self, index):
        return self.size - index
    def __enter__(self):
        return self.grow()
    def __exit__(self, kind, error, trace):
        note(kind and kind.__name__)
        return self.size % 2
class Crate(Box):
    def grow(self, by=2):
        return super().grow(by * 2) + 1
class Trouble(ValueError):
    pass
@contextlib.contextmanager
def section(value):
    try:
        yield note(value)
    finally:
        note("closed")
"""


@dataclass
class Expressions:
    random: random.Random
    variables: list[tuple[str, str]] = field(default_factory=list)  # a name and its type

    def variable(self, kind: str) -> str:
        return self.random.choice([name for name, its in self.variables if its == kind])

    def fill(self, form: str, depth: int) -> str:
        def replace(match: re.Match[str]) -> str:
            kind = match[1]
            if kind[0] == "$":
                return self.variable(kind[1:])
            if kind[0] == "+":
                self.variables.append((kind[1:], "int"))
            elif kind == "-":
                self.variables.pop()
            return "" if kind[0] in "+-" else self.of(kind, depth)

        return re.sub(r"<([$+]?[a-z][a-z ]*|-)>", replace, form)

    def of(self, kind: str, depth: int) -> str:
        kind = self.random.choice(UNIONS.get(kind, [kind]))
        if kind not in FORMS:
            return self.random.choice(LITERALS[kind])
        if self.random.random() < 0.004:
            kind = self.random.choice(PRINTABLE)
        if depth > 0 and self.random.random() < 0.05:
            return self.fill(f"(<{kind}> if <bool> else <{kind}>)", depth - 1)
        if depth > 0 and self.random.random() < 0.7:
            return f"({self.fill(self.random.choice(FORMS[kind]), depth - 1)})"
        if self.random.random() < 0.6:
            return self.variable(kind)
        return f"({self.random.choice(LITERALS[kind])})"
