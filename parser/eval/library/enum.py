"""Enumerations. A loop over a class goes through its `_members_`."""


class auto:
    pass


class Enum:
    def __init_subclass__(cls) -> None:
        own, cls._members_, cls.__members__, last = _members(cls), [], {}, 0
        for name, value in own.items():
            if (
                name.startswith("_")
                or callable(value)
                or isinstance(value, (property, staticmethod))
            ):
                continue
            value = last = last + 1 if isinstance(value, auto) else value
            same = [member for member in cls._members_ if member.value == value]
            wraps = issubclass(cls, (int, str))
            member = same[0] if same else object.__new__(cls, *[value] * wraps)
            if not same:
                member.name, member.value = name, value
                member.__init__(*(value if isinstance(value, tuple) else [value]))
                cls._members_.append(member)
            cls.__members__[name] = member
            setattr(cls, name, member)
        cls.__init__ = Enum.__init__

    def __new__(cls, value: object, *names: object, **options: object) -> "Enum":
        if names or options:
            return _unfollowed("an enumeration that a call makes")
        for member in cls._members_:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{cls.__name__} has no such value")

    def __init__(self, *value: object) -> None:
        pass

    def __class_getitem__(cls, name: str) -> "Enum":
        return cls.__members__[name]

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self) -> str:
        return f"<{Enum.__str__(self)}: {self.value!r}>"


class IntEnum(int, Enum):
    def __str__(self) -> str:
        return str(self.value)
