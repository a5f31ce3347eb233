"""Classes of fields."""

MISSING = object()


class FrozenInstanceError(AttributeError):
    pass


class field:
    def __init__(
        self,
        *,
        default: object = MISSING,
        default_factory: object = MISSING,
        init: bool = True,
        repr: bool = True,
        compare: bool = True,
        metadata: object = None,
    ) -> None:
        self.default, self.default_factory, self.metadata = default, default_factory, metadata
        self.init, self.repr, self.compare = init, repr, compare


def fields(owner: object) -> tuple:
    return tuple(owner.__dataclass_fields__.values())


def _init(self: object, /, *args: object, **given: object) -> None:
    names = [one.name for one in fields(self) if one.init]
    if len(args) > len(names) or any(name not in names[len(args) :] for name in given):
        raise TypeError(f"{type(self).__name__} takes the fields {', '.join(names)}")
    given.update(zip(names, args))
    for one in fields(self):
        if one.name in given:
            object.__setattr__(self, one.name, given[one.name])
        elif one.default_factory is not MISSING:
            object.__setattr__(self, one.name, one.default_factory())
        elif one.default is not MISSING:
            object.__setattr__(self, one.name, one.default)
        elif one.init:
            raise TypeError(f"{type(self).__name__} needs the field {one.name}")
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def _key(self: object) -> tuple:
    return tuple([getattr(self, one.name) for one in fields(self) if one.compare])


def _comparison(holds: object) -> object:
    return lambda a, b: holds(_key(a), _key(b)) if type(a) is type(b) else NotImplemented


def _text(self: object) -> str:
    parts = [f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr]
    return f"{type(self).__name__}({', '.join(parts)})"


def _refuse(self: object, name: str, value: object) -> None:
    raise FrozenInstanceError(f"the field {name} is frozen")


def _collect_fields(kind: type, own: dict) -> dict:
    found = dict(getattr(kind, "__dataclass_fields__", {}))
    for name, annotation in own.get("__annotations__", {}).items():
        if annotation != "ClassVar":
            value = getattr(kind, name, MISSING)
            found[name] = value if isinstance(value, field) else field(default=value)
            found[name].name = name
            if found[name].default is not MISSING:
                setattr(kind, name, found[name].default)
    return found


def dataclass(
    kind: object = None, /, *, frozen: bool = False, order: bool = False, **options: bool
) -> object:
    if kind is None:
        return lambda kind: dataclass(kind, frozen=frozen, order=order, **options)
    own = _members(kind)
    if options or "InitVar" in own.get("__annotations__", {}).values():
        return _unfollowed("a dataclass with these options", kind)
    kind.__dataclass_fields__ = _collect_fields(kind, own)
    added = {"__init__": _init, "__repr__": _text, "__eq__": _comparison(lambda a, b: a == b)}
    added["__hash__"] = _key if frozen else None
    if frozen:
        added["__setattr__"] = _refuse
    if order:
        added["__lt__"] = _comparison(lambda a, b: a < b)
        added["__le__"] = _comparison(lambda a, b: a <= b)
    for name, method in added.items():
        if name not in own:
            setattr(kind, name, method)
    return kind


def replace(instance: object, /, **changes: object) -> object:
    kept = {one.name: getattr(instance, one.name) for one in fields(instance) if one.init}
    return type(instance)(**{**kept, **changes})
