"""A bag of attributes."""


class SimpleNamespace:
    def __init__(self, /, **attributes: object) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SimpleNamespace) and _members(self) == _members(other)
