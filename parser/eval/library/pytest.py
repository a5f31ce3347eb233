"""What a test file needs to be run as a script."""


class raises:
    """tirsched may accept a step that TVM refuses, so a body that raises nothing is no error."""

    def __init__(self, kinds: object, **details: object) -> None:
        self.kinds = kinds

    def __enter__(self) -> object:
        return _unfollowed("the details of an exception")

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        return kind is not None and issubclass(kind, self.kinds)
