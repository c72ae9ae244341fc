"""Which encoding a file's bytes are in, when the user has not said."""

import regex

from tempner.core.errors import TempnerError

# With all that chardet knows, a few accents among ASCII pass for any of a dozen Latin code pages.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "euc-jp", "gb18030", "cp949"),
)
_GARBLED = regex.compile(
    r"[a-z]{2}[\p{Cyrillic}\p{Greek}\p{Hebrew}\p{Arabic}]|[ÃГΓ][©¨¤¶¼¡³±§£Ÿ]|â€|[a-z][³¹¿±¶][a-z]"
)


def detect_encoding(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:  # It fits every candidate, and a stream may go on.
        return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_CANDIDATES)
    return (found["encoding"] or "utf-8").lower()


def refuse_garbled(text: str, encoding: str, name: str, first_line: int = 1) -> None:
    """A guessed code page decodes any bytes, so only the words show that it is the wrong one."""
    if not encoding.startswith("utf") and (found := _GARBLED.search(text)):
        line = first_line + text.count("\n", 0, found.start())
        raise TempnerError(
            f"is not UTF-8, and as {encoding} it holds {found[0]!r}, which looks garbled",
            where=f"{name}:{line}",
            remedy="Save the file as UTF-8, or name its encoding with --encoding.",
        )
