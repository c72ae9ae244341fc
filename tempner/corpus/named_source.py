"""The field that `--segment` or `--source-field` names. Some rows may lack it, but not all."""

from urllib.parse import unquote

from tempner.core.errors import TempnerError
from tempner.corpus.finding import PARTITION
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import Record
from tempner.corpus.rows.field_names import plain_name

_MOST_FIELDS_LISTED = 40


class NoNamedSource(TempnerError):
    """No row has the field."""


class NamedSource:
    """Follows the field through all the records of a corpus or stream."""

    def __init__(self, options: ReadOptions) -> None:
        self._field = options.source_field
        self._is_found = False
        self._first_without: str | None = None
        self._other_fields: dict[str, None] = {}

    def complete(self, record: Record) -> None:
        """Give a record without a source that of its folder, such as `lang=en`, and count it."""
        if not self._field:
            return
        if record.source is None:
            folders = _partitions_of(record.origin)
            record.source = folders.get(plain_name(self._field))
        if record.source is not None:
            self._is_found = True
        elif record.fields_without_source is not None and not self._is_found:
            self._first_without = self._first_without or record.origin
            if len(self._other_fields) < _MOST_FIELDS_LISTED:
                self._other_fields |= dict.fromkeys([*record.fields_without_source, *folders])

    def check(self) -> None:
        """Refuse a field that no row has."""
        if self._is_found or self._first_without is None:
            return
        fields = ", ".join(map(quoted, list(self._other_fields)[:_MOST_FIELDS_LISTED]))
        remedy = f"Give --segment or --source-field one of those there are: {fields}."
        raise NoNamedSource(
            f"there is no field {quoted(self._field)} with a value, in this row or any other",
            where=self._first_without,
            remedy=remedy if fields else "Leave out --segment and --source-field.",
        )


def _partitions_of(origin: str) -> dict[str, str]:
    matches = filter(None, map(PARTITION.fullmatch, origin.split("/")[:-1]))
    return {plain_name(match[1]): unquote(match[2]) for match in matches}
