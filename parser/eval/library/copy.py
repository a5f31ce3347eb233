"""Copies of Python's own containers."""


def _copied(value: object, each: object) -> object:
    if isinstance(value, (list, tuple, set, dict)) and type(value) in (list, tuple, set, dict):
        if isinstance(value, dict):
            return {key: each(item) for key, item in value.items()}
        return type(value)([each(item) for item in _unordered(value)])
    if value is None or isinstance(value, (int, float, str, range)):
        return value
    return _unfollowed("a copy of this object")


def copy(value: object) -> object:
    return _copied(value, lambda item: item)


def deepcopy(value: object) -> object:
    done = []

    def each(item: object) -> object:
        if not isinstance(item, (list, set, dict)):
            return _copied(item, each)
        for original, result in done:
            if original is item:
                return result
        done.append((item, _copied(item, each)))
        return done[-1][1]

    return each(value)
