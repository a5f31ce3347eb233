"""The operators, as functions."""

add, sub, mul = lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b
truediv, floordiv, mod = lambda a, b: a / b, lambda a, b: a // b, lambda a, b: a % b
pow, lshift, rshift = lambda a, b: a**b, lambda a, b: a << b, lambda a, b: a >> b
and_, or_, xor = lambda a, b: a & b, lambda a, b: a | b, lambda a, b: a ^ b
eq, ne, lt = lambda a, b: a == b, lambda a, b: a != b, lambda a, b: a < b
le, gt, ge = lambda a, b: a <= b, lambda a, b: a > b, lambda a, b: a >= b
neg, not_, getitem = lambda a: -a, lambda a: not a, lambda a, b: a[b]


def itemgetter(first: object, *others: object) -> object:
    return lambda whole: tuple(whole[key] for key in (first, *others)) if others else whole[first]


def attrgetter(name: str, *others: str) -> object:
    def get(owner: object) -> object:
        for part in name.split("."):
            owner = getattr(owner, part)
        return owner

    return _unfollowed("attrgetter with several names") if others else get
