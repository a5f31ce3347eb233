"""Functions of functions."""


def reduce(function: object, items: object, /, *start: object) -> object:
    for item in items:
        start = (function(start[0], item) if start else item,)
    if not start:
        raise TypeError("reduce() is given no values")
    return start[0]


class partial:
    def __init__(self, func: object, /, *args: object, **keywords: object) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args: object, **keywords: object) -> object:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def wraps(wrapped: object) -> object:
    def decorate(wrapper: object) -> object:
        wrapper.__name__, wrapper.__wrapped__ = getattr(wrapped, "__name__", ""), wrapped
        return wrapper

    return decorate


def lru_cache(maxsize: object = 128, typed: bool = False) -> object:
    if callable(maxsize):
        return lru_cache()(maxsize)

    def decorate(function: object) -> object:
        results = {}

        @wraps(function)
        def cached(*args: object, **keywords: object) -> object:
            is_lone = len(args) == 1 and not keywords and isinstance(args[0], (int, float))
            kinds = tuple(type(arg) is int for arg in args) if is_lone else ()
            key = args, tuple(keywords.items()), kinds
            result = results.pop(key) if key in results else function(*args, **keywords)
            results[key] = result
            if maxsize is not None and len(results) > maxsize:
                del results[next(iter(results))]
            return result

        cached.cache_clear = results.clear
        return _unfollowed("a typed cache", function) if typed else cached

    return decorate


cache = lru_cache(None)
