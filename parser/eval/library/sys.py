"""Only how a script ends."""

maxsize = 9223372036854775807


def exit(code: object = None) -> None:
    raise SystemExit(code)
