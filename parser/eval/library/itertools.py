"""Iterators."""


def _counted(start: int, step: int) -> object:
    while True:
        yield start
        start += step


def count(start: int = 0, step: int = 1) -> object:
    return _counted(start + 0, step + 0)


def repeat(item: object, times: object = None) -> object:
    return (item for _ in (count() if times is None else range(times)))


def _cycled(items: object) -> object:
    saved = []
    for item in items:
        saved.append(item)
        yield item
    while saved:
        yield from saved


def cycle(items: object) -> object:
    return _cycled(iter(items))


def chain(*iterables: object) -> object:
    return chain.from_iterable(iterables)


chain.from_iterable = lambda iterables: (item for items in iterables for item in items)


def islice(items: object, *bounds: object) -> object:
    cut = slice(*bounds)
    start, step = cut.start or 0, 1 if cut.step is None else cut.step
    if start < 0 or step < 1 or (cut.stop or 0) < 0:
        raise ValueError("the bounds of islice() cannot be negative")
    places = count() if cut.stop is None else range(max(start, cut.stop))
    return (item for at, item in zip(places, items) if at >= start and (at - start) % step == 0)


def _rows(pools: list, row: tuple) -> object:
    if len(row) == len(pools):
        yield row
    else:
        for item in pools[len(row)]:
            yield from _rows(pools, (*row, item))


def product(*iterables: object, repeat: int = 1) -> object:
    return _rows([tuple(items) for items in iterables] * repeat, ())


def _choices(pool: tuple, size: int, is_ordered: bool) -> object:
    if size == 0:
        yield ()
    for at in range(len(pool) if size else 0):
        for rest in _choices(pool[: at * is_ordered] + pool[at + 1 :], size - 1, is_ordered):
            yield pool[at], *rest


def combinations(iterable: object, r: int) -> object:
    return _choices(tuple(iterable), r, False)


def permutations(iterable: object, r: object = None) -> object:
    pool = tuple(iterable)
    return _choices(pool, len(pool) if r is None else r, True)


def _totals(items: object, func: object) -> object:
    total = ()
    for item in items:
        total = (item if not total else total[0] + item if func is None else func(total[0], item),)
        yield total[0]


def accumulate(iterable: object, func: object = None, *, initial: object = None) -> object:
    return _totals(iter(iterable) if initial is None else chain([initial], iter(iterable)), func)
