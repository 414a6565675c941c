class Invalid(Exception):
    """The file breaks a rule of the format."""


class Unsupported(Exception):
    """The file may be valid, but names a model or filter that the page does not define."""


def require(condition, complaint):
    if not condition:
        raise Invalid(complaint)
