"""Context managers."""


class _Managed:
    def __init__(self, generator: object) -> None:
        self.generator = generator

    def __enter__(self) -> object:
        return next(self.generator)

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        try:
            self.generator.send(None) if kind is None else self.generator.throw(error)
        except StopIteration:
            return True
        except RuntimeError:
            if not isinstance(error, StopIteration):
                raise
            return False
        raise RuntimeError("the context manager's generator does not stop")


def contextmanager(function: object) -> object:
    return lambda *args, **keywords: _Managed(function(*args, **keywords))


class suppress:
    def __init__(self, *kinds: type) -> None:
        self.kinds = kinds

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        return kind is not None and issubclass(kind, self.kinds)


class nullcontext:
    def __init__(self, enter_result: object = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> object:
        return self.enter_result

    def __exit__(self, *details: object) -> None:
        pass
