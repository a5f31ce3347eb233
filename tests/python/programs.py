"""Random Python programs. Each leaves a text in `result`.

One in three also depends on two variables of the environment, which tirsched cannot know.
"""

import random
from dataclasses import dataclass

from expressions import FORMS, LITERALS, PRELUDE, PRINTABLE, Expressions

SIMPLE = [
    "note(<any>)", "note(<any>)", "<$int> += <int>", "<$int> //= <int>", "<$int> = <$int> = <int>",
    "<$int>, <$int> = <$int>, <int>", "<$int>, *<$list> = <ints>", "<$str> += <str>",
    "(<$int>, <$int>), <$str> = <tuple>, <str>", "<$list> += <ints>", "<$list>.append(<int>)",
    "<$list>.extend(<tuple>)", "<$list>.insert(<index>, <int>)", "<$list>.remove(<int>)",
    "<$list>.sort(key=<function>)", "<$list>.reverse()", "<$list>[<index>] = <int>",
    "<$list>[<index>] *= <int>", "<$list>[<slice>] = <ints>", "del <$list>[<slice>]",
    "del <$list>[<index>]", "<$dict>[<key>] = <int>", "<$dict>.update(<dict>)",
    "del <$dict>[<key>]", "<$set>.add(<int>)", "<$set> -= <set>", "<$object>.size += <int>",
    "setattr(<$object>, <key>, <int>)", "<$object>.grow()", "assert <bool> or <bool>",
    "print(<any>, <int>, sep='')", "note([<$list>, {<int>: (<any>,)}])", "note(Point(<int>))",
    "<$int>: int = <int>",
]  # fmt: skip
JUMPS = ["raise Trouble(<int>)", "raise KeyError", "del <$int>"]
OUTSIDE = [
    "<$int> = U", "<$list>.append(U)", "<$dict>[<key>] = V", "<$list> = <$list> if U else <$list>",
    "U and <$list>.append(<int>)", "(<$function> if V else <$function>)(<int>)",
    "[<$list>, <$list>][U].append(<int>)", "[<$function>(v) for v in range(U)]",
    "(<$object>, <$object>)[V].grow()", "<int> // U", "<$object>.size = V",
]  # fmt: skip
HANDLERS = ["Exception", "(LookupError, TypeError)", "ValueError", "ArithmeticError", "Trouble"]


@dataclass(frozen=True)
class Place:
    depth: int
    in_loop: bool = False
    in_function: bool = False
    in_generator: bool = False


def indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


class Program(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(random.Random(seed))
        self.has_unknowns = seed % 3 == 0
        self.serial = 0

    def line(self, form: str) -> str:
        return self.fill(form, self.random.choice([0, 1, 1, 2, 3]))

    def fresh(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def test(self) -> str:
        is_unknown = self.has_unknowns and self.random.random() < 0.5
        return self.line(self.random.choice(["U", "not V", "U > V"]) if is_unknown else "<bool>")

    def block(self, place: Place, *first: str) -> list[str]:
        inner = Place(place.depth - 1, place.in_loop, place.in_function, place.in_generator)
        count = self.random.randint(1, 3)
        return indent([*first, *(line for _ in range(count) for line in self.statement(inner))])

    def optional(self, head: str, place: Place) -> list[str]:
        return [head, *self.block(place)] if self.random.random() < 0.35 else []

    def branch(self, place: Place) -> list[str]:
        lines = [f"if {self.test()}:", *self.block(place)]
        return lines + self.optional(f"elif {self.test()}:", place) + self.optional("else:", place)

    def loop(self, place: Place) -> list[str]:
        inside = Place(place.depth, True, place.in_function, place.in_generator)
        if self.random.random() < 0.3:
            n = self.fresh("n")
            lines = [f"{n} = 0", f"while {n} < 3 and {self.test()}:"]
            lines += self.block(inside, f"{n} += 1")
        else:
            ranges = ["<range>", "<tuple>", "list(<ints>)", "itertools.islice(<ints>, 4)"]
            ranges += ["range(U + V)"] * (2 * self.has_unknowns)
            lines = [self.line(f"for <$int> in {self.random.choice(ranges)}:"), *self.block(inside)]
        return lines + self.optional("else:", place)

    def attempt(self, place: Place) -> list[str]:
        lines = ["try:", *self.block(place), f"except {self.random.choice(HANDLERS)} as error:"]
        lines += self.block(place, "note(type(error).__name__)")
        return lines + self.optional("else:", place) + self.optional("finally:", place)

    def context(self, place: Place) -> list[str]:
        heads = ["<object> as <$int>", "section(<int>), <object>", "contextlib.suppress(KeyError)"]
        return [self.line(f"with {self.random.choice(heads)}:"), *self.block(place)]

    def function(self, place: Place) -> list[str]:
        is_generator = self.random.random() < 0.3
        name, own = self.fresh("f"), self.fresh("a")
        head = self.line(f"def {name}({own}, kept=<list>):")
        outer = list(self.variables)
        shared = [name for name, _ in outer if name[0] == "g" and self.random.random() < 0.97]
        enclosing = [name for name, _ in outer if name[0] == "a"]
        first = [f"global {', '.join(shared)}"]
        first += [f"nonlocal {', '.join(enclosing)}"] if enclosing else []
        self.variables += [(own, "int"), (own, "int"), ("kept", "list")]
        body = self.block(Place(place.depth, False, True, is_generator), *first)
        body += indent([self.line("yield <int>" if is_generator else "return <int>")])
        self.variables = outer
        use = f"<$iterator> = {name}(<int>)" if is_generator else f"<$function> = {name}"
        call = "note(list(<$iterator>))" if is_generator else f"note({name}(<int>))"
        return [head, *body, self.line(use), self.line(call)][
            : len(body) + self.random.randint(2, 3)
        ]

    def class_(self, _: Place) -> list[str]:
        name = self.fresh("C")
        members = ["made = <int>", "size = <int>", "<$int> = <int>", "def __len__(self): return 2"]
        members += ["def grow(self, by=<int>): return <int> + super().grow(by)"]
        members += ["def __getattr__(self, key): return {'a': 1}[key]", "twice = property(len)"]
        lines = [f"class {name}({self.random.choice(['Box', 'Crate', 'Crate, Box'])}):"]
        lines += indent([self.fill(form, 0) for form in self.random.sample(members, 2)])
        return [*lines, self.line(f"<$object> = {name}(<int>)")]

    def jump(self, place: Place) -> list[str]:
        jumps = JUMPS + ["break", "continue"] * (3 * place.in_loop)
        jumps += ["return <int>"] * (4 * place.in_function)
        return [f"if {self.test()}:", *indent([self.line(self.random.choice(jumps))])]

    def statement(self, place: Place) -> list[str]:
        chance = self.random.random()
        if place.depth > 0 and chance < 0.4:
            makers = [self.branch, self.loop, self.attempt, self.context, self.function]
            return self.random.choice([*makers, self.branch, self.function, self.class_])(place)
        if chance < 0.47:
            return self.jump(place)
        if place.in_generator and chance < 0.65:
            return [self.line(self.random.choice(["yield <int>", "yield from <tuple>"]))]
        if self.has_unknowns and chance > 0.88:
            return [self.line(self.random.choice(OUTSIDE))]
        kind = self.random.choice(list(FORMS))
        return [
            self.line(self.random.choice([f"<${kind}> = <{kind}>", *self.random.sample(SIMPLE, 2)]))
        ]

    def text(self) -> str:
        lines = []
        if self.has_unknowns:
            lines += [f"{name} = int(os.environ['{name}'])" for name in "UV"]
        for kind in [*FORMS, "int", "int", "list", "dict"]:
            self.variables.append((self.fresh("g"), kind))
            lines.append(f"{self.variables[-1][0]} = {self.random.choice(LITERALS[kind])}")
        for _ in range(self.random.randint(2, 4 if self.has_unknowns else 8)):
            lines += ["try:", *indent(self.statement(Place(3))), "except Exception as error:"]
            lines += indent(["log.append(type(error).__name__)"])
        shown = [name for name, kind in self.variables if kind in PRINTABLE]
        if self.has_unknowns:  # most values depend on them, so only one is asked for
            shown = [self.random.choice([*shown, self.variable("object") + ".size", "log"])]
        else:
            shown.append("log")
        return PRELUDE + "\n".join(lines) + f"\nresult = repr([{', '.join(shown)}])\n"
