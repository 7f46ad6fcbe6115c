"""Keeping passwords out of messages."""

import re

# Up to the last @, because people paste passwords that hold @, / or # without escaping them.
_LOGIN = re.compile(r"(?<=://)(?:(?!://).)*@")
_PARAMETER = re.compile(
    r"((?:pass(?:word|wd|phrase)?|loginpas|pwd|token|secret|auth|(?:\b|_|api)key|signature)=)"
    r"[^&\s]*",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    """`text` with the login and the secret parameters of every URL in it starred out."""
    return _PARAMETER.sub(r"\1***", _LOGIN.sub("***@", text))
