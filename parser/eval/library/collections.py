"""Named tuples, and dictionaries with defaults."""


def _give_fields(kind: type, fields: tuple, defaults: dict) -> type:
    def new(cls: type, /, *args: object, **keywords: object) -> tuple:
        given = {**defaults, **dict(zip(fields, args)), **keywords}
        repeats = any(name in keywords for name in fields[: len(args)])
        if len(args) > len(fields) or repeats or set(given) != set(fields):
            raise TypeError(f"{cls.__name__} takes the fields {', '.join(fields)}")
        return tuple.__new__(cls, [given[name] for name in fields])

    def text(self: tuple) -> str:
        parts = [f"{name}={value!r}" for name, value in zip(fields, self)]
        return f"{type(self).__name__}({', '.join(parts)})"

    kind.__new__, kind.__repr__, kind._fields = new, text, fields
    kind._asdict = lambda self: dict(zip(fields, self))
    kind._replace = lambda self, /, **changes: type(self)(**{**self._asdict(), **changes})
    for at, name in enumerate(fields):
        setattr(kind, name, property(lambda self, at=at: self[at]))
    return kind


def namedtuple(typename: str, field_names: object, *, defaults: object = ()) -> type:
    class Named(tuple):
        __name__ = typename

    is_text = isinstance(field_names, str)
    fields = tuple(field_names.replace(",", " ").split() if is_text else field_names)
    return _give_fields(Named, fields, dict(zip(fields[::-1], tuple(defaults or ())[::-1])))


class defaultdict(dict):
    def __init__(self, factory: object = None, /, *args: object, **keywords: object) -> None:
        super().__init__(*args, **keywords)
        self.default_factory = factory

    def __missing__(self, key: object) -> object:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def __repr__(self) -> str:
        return _unfollowed("the text of a defaultdict")

    def copy(self) -> "defaultdict":
        return defaultdict(self.default_factory, self)


class OrderedDict(dict):
    def __repr__(self) -> str:
        return _unfollowed("the text of an OrderedDict")

    def __eq__(self, other: object) -> bool:
        keeps_order = not isinstance(other, OrderedDict) or list(self) == list(other)
        return keeps_order and dict(self) == other

    def move_to_end(self, key: object) -> None:
        self[key] = self.pop(key)

    def copy(self) -> "OrderedDict":
        return OrderedDict(self)
