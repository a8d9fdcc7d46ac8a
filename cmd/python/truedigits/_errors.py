"""The exceptions, and the program's messages in Python's words."""

import re


class Error(Exception):
    """Any failure of truedigits."""


class InputError(Error, ValueError):
    """The data or a keyword cannot be used."""


class UnsupportedError(InputError):
    """A model or a call poses a problem that no audit has."""


class NotProvedError(Error):
    """The true answer could not be proved within the limits."""


def keyword_of(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


def value_of(word: str) -> object:
    """Read a flag's value as the number or the truth value that it is, if any."""
    for convert in (int, float):
        try:
            return convert(word)
        except ValueError:
            pass
    return {"true": True, "false": False}.get(word, word)


def keywords_of(flags: list[str]) -> dict[str, object]:
    """Turn ["--ridge", "0.7", "--intercept"] into {"ridge": 0.7, "intercept": True}."""
    values: dict[str, list[object]] = {}
    for word in flags:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            latest = values.setdefault(keyword_of(flag), [])
            latest.extend([value_of(value)] if equals else [])
        else:
            latest.append(value_of(word))
    return {
        name: given if len(given) > 1 else next(iter(given), True)
        for name, given in values.items()
    }


def reword(message: str) -> str:
    """Spell the flags of a message as keywords, and its files as arguments."""
    message = message.replace("--save-reference writes", "report.arrays has")
    message = re.sub(r"; see 'truedigits [^']*'", "", message)
    message = re.sub(r"\b(X|B|test|mass|result\d*)\.(?:np[yz]|csv)\b", r"\1", message)
    message = re.sub(
        r"(?<![\w-])--[A-Za-z][\w-]*", lambda m: keyword_of(m[0]) + "=", message
    )
    return re.sub(r"= (?=[\d.]|[A-Z]+\b)", "=", message).replace(
        "unknown flag", "unknown keyword"
    )
