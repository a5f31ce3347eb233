"""Abstract classes, which are not kept from being instantiated."""


class ABC:
    pass


def abstractmethod(method: object) -> object:
    return method
