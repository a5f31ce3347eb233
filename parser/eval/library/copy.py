"""Copies of Python's own containers, and of instances that leave the copying to Python."""

_HOOKS = ("__copy__", "__deepcopy__", "__setstate__", "__slots__", "__getattr__", "_members_")


def _copied(value: object, each: object, note: object) -> object:
    kind = type(value)
    if value is None or kind in (bool, int, float, str, range):
        return value
    if kind in (tuple, set):
        return kind([each(item) for item in _unordered(value)])
    if kind is list:
        result = note([])
        result.extend([each(item) for item in value])
    elif kind is dict:
        result = note({})
        result.update({key: each(item) for key, item in value.items()})
    elif isinstance(value, (type, int, float, str, tuple, list, set, dict, BaseException)) or any(
        hasattr(kind, hook) for hook in _HOOKS
    ):
        return _unfollowed("a copy of this object", value)
    else:
        members = _members(value)
        result = note(kind.__new__(kind))
        for name, member in members.items():
            object.__setattr__(result, name, each(member))
    return result


def copy(value: object) -> object:
    return _copied(value, lambda item: item, lambda result: result)


def deepcopy(value: object) -> object:
    done = []

    def each(item: object) -> object:
        def note(result: object) -> object:
            done.append((item, result))
            return result

        if item is None or type(item) in (bool, int, float, str, range, tuple):
            return _copied(item, each, note)
        for original, result in done:
            if original is item:
                return result
        result = _copied(item, each, note)
        return note(result) if type(item) is set else result

    return each(value)
