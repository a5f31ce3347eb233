"""Mathematics, by the C library."""

pi, e, tau = 3.141592653589793, 2.718281828459045, 6.283185307179586
inf, nan = float("inf"), float("nan")


def _of_c(name: str) -> object:
    return lambda x, /: _real(name, x)


sqrt, exp, log2, log10 = _of_c("sqrt"), _of_c("exp"), _of_c("log2"), _of_c("log10")
sin, cos, tan, tanh, erf = _of_c("sin"), _of_c("cos"), _of_c("tan"), _of_c("tanh"), _of_c("erf")
fabs, ceil, floor, trunc = _of_c("fabs"), _of_c("ceil"), _of_c("floor"), _of_c("trunc")


def log(x: float, *base: float) -> float:
    return _real("log", x) / _real("log", base[0]) if base else _real("log", x)


def pow(x: float, y: float, /) -> float:
    return (x + 0.0) ** y if x > 0 or (x and y % 1 == 0) else _unfollowed("this power")


def isnan(x: float, /) -> bool:
    return fabs(x) != fabs(x)


def isinf(x: float, /) -> bool:
    return fabs(x) == inf


def isfinite(x: float, /) -> bool:
    return fabs(x) < inf


def prod(items: object, /, *, start: object = 1) -> object:
    for item in _unordered(items):
        start = start * item
    return start


def gcd(*numbers: int) -> int:
    divisor = 0
    for number in numbers:
        number = range(number).stop
        while number:
            divisor, number = number, divisor % number
    return abs(divisor)


def lcm(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        multiple = abs(multiple * number) // (gcd(multiple, number) or 1)
    return multiple


def isqrt(number: int, /) -> int:
    root = int(sqrt(range(number).stop))
    return root - (root * root > number)


def factorial(number: int, /) -> int:
    if number < 0:
        raise ValueError("a factorial needs a number that is not negative")
    return prod(range(1, number + 1))
