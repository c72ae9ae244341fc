"""Bad input gets one message with its place and its value."""

import gzip

import pytest

from tempner.core.errors import TempnerError
from tempner.core.limits import LONGEST_LINE, LONGEST_TOKEN
from tests.corpus.files import column, jsonl, noted, read

TEXT = {"text": "Velo won", "label": [[0, 4, "LOC"]]}
TOKENS = {"tokens": ["Velo"], "tags": ["B-LOC"]}
TABLE = "id,token,tag\n1,Velo,B-LOC\n1,won,O\n"

# Each file holds one good document and one bad one.
FAULTY_DOCUMENTS = [
    (jsonl(TEXT, TEXT | {"label": [[5, 99, "LOC"]]}), r":2: .*\[5, 99, 'LOC'\] lies outside"),
    (jsonl(TEXT, TEXT | {"label": [[-1, 4, "LOC"]]}), r":2: .*\[-1, 4, 'LOC'\] lies outside"),
    (jsonl(TEXT, TEXT | {"label": [[4, 0, "LOC"]]}), r":2: .*does not end after its start"),
    (jsonl(TEXT, TEXT | {"label": [[0, 3.5, "LOC"]]}), r":2: the offset 3\.5"),
    (jsonl(TEXT, TEXT | {"label": [[0, 4]]}), r":2: the span \[0, 4\]"),
    (jsonl(TEXT, TEXT | {"label": "sport"}), r":2: 'sport' cannot be read as the tags"),
    (jsonl(TEXT, {"label": []}), r":2: .*--text-field"),
    (
        jsonl(TEXT, TEXT | {"label": [{"start": 0, "end": 4, "text": "Orn", "label": "LOC"}]}),
        r":2: .*covers 'Velo', but the file says 'Orn'",
    ),
    (jsonl(TOKENS, TOKENS | {"tags": ["O", "O"]}), r":2: .*\['O', 'O'\]\) differ"),
    (jsonl(TOKENS, TOKENS | {"tags": [3]}), r":2: the tag 3 is a number.*--label-map"),
    (jsonl(TOKENS, TOKENS | {"tokens": [None]}), r":2: the token None"),
    (jsonl(TOKENS, TOKENS | {"tokens": ["a" * (LONGEST_TOKEN + 1)]}), r":2: .*above the limit"),
    (jsonl(TOKENS, 7), r":2: 7 is not a JSON object"),
    ('{"tokens": ["a", \n' + jsonl(TOKENS), r":1: is not valid JSON"),
    (jsonl(TOKENS) + '{"tokens": ["a"], "tags": ["O"], "tags": []}', r":2: the key 'tags'"),
    (jsonl(TOKENS) + '{"a": ' + "[" * 200 + "]" * 200 + "}", r":2: .*nested deeper"),
    (jsonl(TOKENS) + '{"a": ' + "[" * 100_000, r":2: .*nested deeper"),
    ("Velo B-LOC\n\nit O\nOrn B-\n", r":4: the tag 'B-' of 'Orn'"),
    ("Velo B-LOC\n\nit O\nOrn LOC\n", r":4: the tag 'LOC' of 'Orn'"),
    ("Velo B-LOC\n\nit O\nOrn\n", r":4: the row \['Orn'\]"),
    (TABLE + "2,,,O\n", r":4: the row .* does not fit"),
    (TABLE + "2,Orn,\n", r":4: the token 'Orn' has no tag"),
    (TABLE + '2,",O\n2,",O\n', r":4: .*stray quotation mark"),
    (TABLE + "1.1E+18,Orn,O\n", r":4: .*rounded the id 1\.1E\+18"),
]


@pytest.mark.parametrize(("content", "message"), FAULTY_DOCUMENTS, ids=range(len(FAULTY_DOCUMENTS)))
def test_a_faulty_document_is_refused_or_skipped_and_counted(tmp_path, content, message):
    with pytest.raises(TempnerError, match=rf"^posts{message}.*--skip-invalid"):
        read(tmp_path / "posts", content)
    corpus = read(tmp_path / "posts", skip_invalid=True)
    assert [tokens[0] for tokens in column(corpus, "tokens")] == ["Velo"]
    assert noted(corpus, "invalid") == 1


FAULTY_FILES = [
    ("", "holds no annotated documents"),
    ("[]", "holds no annotated documents"),
    ("Just a line of prose.\nAnd one more.\n", r"posts:1: .*no format.*--format"),
    (b"\x89PNG\r\n\0\0\0", "is not a text file|are not"),
    ("a O\ncafé O\n".encode() + b"\xff O\n", r"posts:2: .*--encoding"),
    (gzip.compress(jsonl(TEXT).encode())[:-9], "cut off"),
    (b"PK\x03\x04 and no more", "cut off"),
    ("[" + jsonl(TEXT), "array is cut off"),
    (jsonl({"text": "Velo", "marks": []}), r"posts:1: .*'marks'.*--tags-field"),
    ("Velo B-LOC B-ORG\n", r"columns 2 and 3.*--tag-column"),
    ("id,token,tag,Tag\n1,a,O,O\n", "two columns are called"),
    ("a" * (LONGEST_LINE + 1), r"posts:1: .*above the limit"),
]


@pytest.mark.parametrize(("content", "message"), FAULTY_FILES, ids=range(len(FAULTY_FILES)))
def test_a_faulty_file_is_refused(tmp_path, content, message):
    with pytest.raises(TempnerError, match=message):
        read(tmp_path / "posts", content, skip_invalid=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"format": "docano"}, "Did you mean 'doccano'"), ({"date_field": "dat"}, "mean 'date'")],
)
def test_a_misspelt_option_is_named(tmp_path, options, message):
    with pytest.raises(TempnerError, match=message):
        read(tmp_path / "posts", jsonl(TEXT | {"date": "2019"}), **options)
