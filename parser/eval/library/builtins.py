"""The built-in functions that are simplest in Python, where unknown values take care of themselves.

The files of this folder are compiled into tirsched, and run by its own evaluator. They may call the
functions of `library_functions` in builtins.c. What a module lacks is unknown.
"""


def getattr(owner: object, name: str, *default: object) -> object:
    if not default:
        return _attribute(owner, name)
    try:
        return _attribute(owner, name)
    except AttributeError:
        return default[0]


def hasattr(owner: object, name: str) -> bool:
    try:
        return _attribute(owner, name) is not hasattr
    except AttributeError:
        return False


def any(items: object) -> bool:
    for item in _unordered(items):
        if item:
            return True
    return False


def all(items: object) -> bool:
    for item in _unordered(items):
        if not item:
            return False
    return True


def sum(items: object, /, start: object = 0) -> object:
    if type(start) is str:
        raise TypeError("sum() cannot join strings")
    for item in _unordered(items):
        start = start + item
    return start


def sorted(items: object, /, *, key: object = None, reverse: bool = False) -> list:
    result = list(_unordered(items) if key is None else items)
    result.sort(key=key, reverse=reverse)
    return result


def _numbered(iterator: object, number: int) -> object:
    for item in iterator:
        yield number, item
        number += 1


def enumerate(iterable: object, start: int = 0) -> object:
    return _numbered(iter(iterable), range(start).stop)


def _rows(iterators: list, strict: bool) -> object:
    while iterators:
        row = ()
        for iterator in iterators:
            for item in iterator:
                row += (item,)
                break
            else:
                if strict and (row or any(True for other in iterators[1:] for _ in other)):
                    raise ValueError("the arguments of zip() differ in length")
                return
        yield row


def zip(*iterables: object, strict: bool = False) -> object:
    return _rows([iter(iterable) for iterable in iterables], strict)


def map(function: object, first: object, /, *others: object) -> object:
    return (function(*row) for row in zip(first, *others))


def filter(function: object, items: object, /) -> object:
    return (item for item in items if (item if function is None else function(item)))


def _backward(items: object, at: int) -> object:
    while 0 <= at < len(items):
        yield items[at]
        at -= 1


def reversed(items: object, /) -> object:
    if isinstance(items, (list, tuple, str, range)):
        return _backward(items, len(items) - 1)
    if isinstance(items, dict):
        return reversed(list(items))
    return _unfollowed("the reverse of this object", items)


def divmod(a: object, b: object, /) -> tuple:
    return a // b, a % b


def _power_modulo(base: int, exp: int, mod: int) -> int:
    if not all(isinstance(number, int) for number in (base, exp, mod)) or exp < 0 or not mod:
        return _unfollowed("pow() of such numbers")
    return (_power_modulo(base * base % mod, exp // 2, mod) * base ** (exp % 2) if exp else 1) % mod


def pow(base: object, exp: object, mod: object = None) -> object:
    return base**exp if mod is None else _power_modulo(base, exp, mod)


def hex(number: int, /) -> str:
    return format(range(number).stop, "#x")


def oct(number: int, /) -> str:
    return format(range(number).stop, "#o")


def bin(number: int, /) -> str:
    return format(range(number).stop, "#b")


def exit(code: object = None) -> None:
    raise SystemExit(code)


quit = exit


class property:
    def __init__(self, fget: object = None, fset: object = None, doc: str = "") -> None:
        self.fget, self.fset = fget, fset

    def __get__(self, owner: object, kind: type) -> object:
        return self if owner is None else self.fget(owner)

    def __set__(self, owner: object, value: object) -> None:
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(owner, value)

    def setter(self, fset: object) -> "property":
        return property(self.fget, fset)

    def deleter(self, fdel: object) -> object:
        return _unfollowed("a property with a deleter", self, fdel)


class staticmethod:
    def __init__(self, function: object) -> None:
        self.__func__ = function

    def __get__(self, owner: object, kind: type) -> object:
        return self.__func__


class classmethod(staticmethod):
    def __get__(self, owner: object, kind: type) -> object:
        return lambda *args, **keywords: self.__func__(kind, *args, **keywords)
