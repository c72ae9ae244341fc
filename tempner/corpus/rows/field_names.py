"""The names that people give to a document's id, date, text and other fields."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tempner.core.errors import did_you_mean
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import InvalidDocument

_USUAL_NAMES = {
    "id": "id_str tweet_id tweetid status_id post_id doc_id document_id docid id",
    "date": "date created_at timestamp datetime published_at published publication_date "
    "posted_at posted created tweet_date post_date timestamp_ms time created_utc created_time "
    "created_on creation_date date_created date_published published_date published_on "
    "publish_date pub_date posted_on time_us year",
    "text": "full_text text content tweet sentence body data",
    "tokens": "tokens words tokenized_text token word form",
    "tags": "ner_tags ner_tag ner tags tag labels label entities entity spans bio iob "
    "annotations annotation",
    "source": "source section publication newspaper feed",
    "annotator": "annotator annotator_id completed_by session_id worker_id",
}
USUAL_NAMES = {role: tuple(names.split()) for role, names in _USUAL_NAMES.items()}
"""For each role, in order of preference. The option `<role>_field` overrides them."""
_MOST_HINTS = 200


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Return `doc_id` for `Doc ID`, `doc-id` and `docId` alike."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()


def names_for(role: str, options: ReadOptions) -> tuple[str, ...]:
    """Return the plain names that the field with this role may have, the likeliest first."""
    return candidate_names(role, getattr(options, f"{role}_field"))


def outermost_names(role: str, options: ReadOptions) -> set[str]:
    """Return the plain names of the columns that may be the field with this role, or hold it."""
    named = getattr(options, f"{role}_field")
    return {plain_name(named), plain_name(named.split(".")[0])} if named else set(USUAL_NAMES[role])


def candidate_names(role: str, named: str | None) -> tuple[str, ...]:
    """Return the plain form of the name that the user gave, or else the usual ones."""
    return (plain_name(named),) if named else USUAL_NAMES[role]


# Most rows of a file have the same keys, so what follows from the keys is kept.
@lru_cache(maxsize=1024)
def plain_names(keys: tuple[str, ...], prefix: str = "") -> tuple[str, ...]:
    """Return the plain name of each key, after the prefix."""
    return tuple(prefix + plain_name(key) for key in keys)


@lru_cache(maxsize=256)
def names_by_role(present: tuple[str, ...], named: tuple[str | None, ...]) -> dict[str, list[str]]:
    """Return the present names that may have each role. `named` has the user's, role by role."""
    return {
        role: [name for name in candidate_names(role, given) if name in present]
        for role, given in zip(USUAL_NAMES, named, strict=True)
    }


@lru_cache(maxsize=256)
def names_and_roles(
    keys: tuple[str, ...], named: tuple[str | None, ...]
) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """Return the keys' plain names, and which of them may have each role."""
    names = plain_names(keys)
    return names, names_by_role(names, named)


def nested_name(role: str, paths: Iterable[str]) -> str | None:
    """Return the first dotted path that ends in a usual name for this role."""
    nested = (path for path in paths if "." in path)
    return next((p for p in nested if plain_name(p.rpartition(".")[2]) in USUAL_NAMES[role]), None)


def no_such_field(role: str, options: ReadOptions, present: Iterable[str]) -> InvalidDocument:
    """Return the fault of a row that has only the fields `present`, and none with this role."""
    names = list(present)[:_MOST_HINTS]
    if named := getattr(options, f"{role}_field"):
        hint = f" ({did_you_mean(named, names)})" if names else ""
        return InvalidDocument(f"there is no field {named!r}{hint}", f"Correct --{role}-field")
    nested = nested_name(role, names)
    example = f", such as {nested}" if nested else ""
    return InvalidDocument(
        f"none of the fields {quoted(names)} holds the {role}",
        f"Name the one that does with --{role}-field{example}",
    )
