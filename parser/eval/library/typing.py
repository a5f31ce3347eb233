"""Annotations are never evaluated, so only the class that reads them is here."""

TYPE_CHECKING = False


class NamedTuple(tuple):
    def __init_subclass__(cls) -> None:
        from collections import _give_fields

        own = _members(cls)
        fields = tuple(own.get("__annotations__", ()))
        if not hasattr(cls, "_fields"):
            _give_fields(cls, fields, {name: own[name] for name in fields if name in own})


def cast(kind: object, value: object) -> object:
    return value
