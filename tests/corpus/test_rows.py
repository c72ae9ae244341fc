"""One reader serves `tag`, streams, unlabelled text, `file:` and corpora."""

import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import tracemalloc
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from typer.testing import CliRunner
from xopen import xopen

from tempner import TempnerError, load_tagger
from tempner.cli import app
from tempner.cli.tag_rows import RowsToTag
from tempner.corpus import inputs
from tempner.corpus.dated_text import Stream
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import read_unlabelled
from tempner.corpus.rows.cells import parsed
from tests.corpus.files import column, entities, jsonl, noted, read, write

TEXTS = ['"Zoë Müller" sings,\nand how', " São Paulo;\twon | again", "nothing today"]
SPANS = [[[1, 11, "PER"]], [[1, 10, "LOC"]], []]
NAMES = [["Zoë Müller/PER"], ["São Paulo/LOC"], []]
DATES = ["2019-03-14", "2019-04-02", "2020-01-31"]
ROWS = [
    {"date": date, "text": text, "label": spans}
    for date, text, spans in zip(DATES, TEXTS, SPANS, strict=True)
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FRAME = pd.DataFrame(ROWS).assign(label=list(map(repr, SPANS)))
CAPITALS = """import re

def find(texts):
    runs = (re.finditer(r"[A-Z]\\w+(?: [A-Z]\\w+)*", text) for text in texts)
    return [[(run.start(), run.end(), "PER") for run in found] for found in runs]
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("capitals.py"), CAPITALS)


def tag(*arguments, stdin=None):
    command = ["tag", "py:capitals:find", *map(str, arguments)]
    done = CliRunner().invoke(app, command, stdin, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def streamed(path, dated=True, **options):
    stream = Stream([Path(path)], ReadOptions(**options), dated=dated)
    return [(text.date, text.passage.text) for text in stream]


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(data)
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def saved_by(method, **options):
    file = io.BytesIO()
    method(file, **options)
    return file.getvalue()


def arrow_stream():
    table, file = pa.Table.from_pandas(FRAME), io.BytesIO()
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)
    return file.getvalue()


def undated(number):
    return jsonl({"text": TEXTS[number], "label": SPANS[number]})


FORMS = {
    "rows.jsonl": lambda: LINES,
    "windows.jsonl": lambda: LINES.replace("\n", "\r\n").encode("utf-16"),
    "latin.jsonl": lambda: LINES.encode("cp1252"),
    "joined.json": lambda: "".join(f"\ufeff{json.dumps(row, indent=1)}\n" for row in ROWS),
    "firehose": lambda: "".join(map(json.dumps, ROWS)),
    "array.json": lambda: json.dumps(ROWS),
    "wrapped.json": lambda: json.dumps({"data": ROWS}, indent=2),
    "rows.jsonl.gz": lambda: gzip.compress(LINES.encode()),
    "unpacked-by-a-browser.jsonl.gz": lambda: LINES,
    "rows.bz2": lambda: bz2.compress(LINES.encode()),
    "rows.csv.xz": lambda: lzma.compress(FRAME.to_csv(index=False).encode()),
    "no-suffix": lambda: zstd(LINES.encode()),
    "rows.zip": lambda: zipped({"README": "hi", "a.jsonl.gz": gzip.compress(LINES.encode())}),
    "index.csv": FRAME.to_csv,
    "excel.csv": lambda: f"Posts;;\n;;\n{FRAME.to_csv(sep=';', index=False)}".encode("utf-8-sig"),
    "table.txt": lambda: FRAME.rename(columns=str.title).to_csv(sep="\t", index=False),
    "book": lambda: saved_by(FRAME.to_excel, index=False, startrow=2),
    "rows.parquet": lambda: saved_by(FRAME.to_parquet),
    "rows.feather": lambda: saved_by(FRAME.to_feather),
    "saved": lambda: {
        "data-00000-of-00001.arrow": arrow_stream(),
        "state.json": '{"_data_files": []}',
        "dataset_info.json": '{"features": {}}',
    },
    "hive": lambda: {
        "_SUCCESS": "",
        "collect.py": "print('Hello')",
        "year=2019/month=3/day=14/part-0-0a1b2c3d-1987-4b1e-a7c3-5d0e8f6a3b9c.json": undated(0),
        "year=2019/month=4/day=02/empty.json": "",
        "year=2019/month=4/day=02/part-2041.json": undated(1),
        "year=2020/month=1/day=31/lang=en/part-0.json": undated(2),
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_is_read_alike_by_every_command(name):
    path, content = Path(name), FORMS[name]()
    for inner, data in content.items() if isinstance(content, dict) else [("", content)]:
        write(path / inner, data)
    expected = list(zip(DATES, TEXTS, strict=True))

    corpus = read(path, twitter=False)
    assert [(d.date, d.text) for d in corpus.documents] == expected
    assert entities(corpus) == NAMES
    assert streamed(path) == streamed(path, dated=False) == expected  # monitor and select
    assert [(d.date, d.text) for d in read_unlabelled([path]).documents] == expected
    predicted = load_tagger(f"file:{path}").tag(TEXTS)
    assert [[f"{e.text}/{e.type}" for e in found] for found in predicted] == NAMES
    tagged = tag(path)
    assert [row["text"] for row in tagged] == TEXTS
    assert tagged[1]["entities"][0]["text"] == "São Paulo"
    if path.is_file():
        assert tag(stdin=path.read_bytes()) == tagged


@pytest.mark.parametrize("block", [1, 7])
@pytest.mark.parametrize("name", ["windows.jsonl", "joined.json", "firehose", "array.json"])
def test_json_may_be_cut_into_blocks_anywhere(name, block, monkeypatch):
    path = write(Path(name), FORMS[name]())
    monkeypatch.setattr(inputs, "BLOCK", block)
    encoding = "utf-16" if name == "windows.jsonl" else "utf-8"
    assert [text for _, text in streamed(path, encoding=encoding)] == TEXTS


@pytest.mark.parametrize("shape", ["lines", "array", "table"])
def test_memory_does_not_grow_with_the_file(shape):
    rows = [{"date": "2019", "text": "word " * 2000}] * 1000
    content = {"lines": jsonl(*rows), "array": json.dumps(rows)}.get(shape)
    path = write(Path("big"), content or pd.DataFrame(rows).to_csv())
    tracemalloc.start()
    count = len(Stream([path], ReadOptions()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, peak < path.stat().st_size / 3) == (1000, True)


@pytest.mark.parametrize(
    "arrivals",
    [
        ["Ana\nBo\n", "Cy\n"],
        ['{"text": "Ana"}\n{"text": "Bo"}\n{"te', 'xt": "Cy"}\n'],
        ['{"text": "Ana"}\n{"text": "Bo"}\n{broken\n', '{"text": "Cy"}\n'],
        ["id,text\n1,Ana\n2,Bo\n\n", "3,Cy\n"],
    ],
)
def test_a_live_pipe_asks_for_answers_before_it_waits(arrivals, monkeypatch):
    reading_end, writing_end = os.pipe()
    os.set_blocking(reading_end, False)  # To wait here would be to see the end of the input.
    with ExitStack() as opened:
        monkeypatch.setattr("sys.stdin", opened.enter_context(os.fdopen(reading_end)))
        opened.callback(os.close, writing_end)
        os.write(writing_end, arrivals[0].encode())
        rows = iter(RowsToTag(None, ReadOptions(skip_invalid=True), None, "entities", opened))
        seen = [next(rows).passage]
        while not seen[-1].flush:
            seen.append(next(rows).passage)
        assert [passage.text for passage in seen if passage.text] == ["Ana", "Bo"]
        os.write(writing_end, arrivals[1].encode())
        last = next(rows).passage
        assert (last.text, last.flush) == ("Cy", True)


GOOD = '{"date": "2019", "text": "Ana"}\n'


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", f'{GOOD}\n{{"date": "2019", "te\n{GOOD}', 3),
        ("a.jsonl", f'{GOOD}{{"date": \n{GOOD}', 2),
        ("a.jsonl", f'9", "text": "cut"}}\n{GOOD}{GOOD}', 1),
        ("a.jsonl", f'{{"delete": {{"id": 1}}}}\n{GOOD}{GOOD}', 1),
        ("a.jsonl", f'{GOOD}{GOOD}{{"text": "'.encode() + "🎉".encode()[:2], 3),
        ("a.jsonl", f'{GOOD}{{"text": "'.encode() + b'\xff"}\n' + GOOD.encode(), 2),
        ("a.csv", 'date,text\n2019,Ana\n2019,Ana\n2019,"cut\noff', 4),
        ("a.csv", "date,text\n2019,Ana\n2019,one,more\n2019,Ana\n", 3),
    ],
)
def test_a_broken_line_is_refused_by_its_number_or_skipped(name, content, line):
    write(Path(name), content)
    for command in (
        lambda: streamed(name, encoding="utf-8"),
        lambda: tag(name, "--encoding=utf-8"),
    ):
        with pytest.raises(TempnerError, match=f"^{name}:{line}: "):
            command()
    stream = Stream([Path(name)], ReadOptions(skip_invalid=True, encoding="utf-8"))
    assert [text.passage.text for text in stream] == ["Ana", "Ana"]
    assert stream.notes.count_of("left_out") == 1
    tagged = tag(name, "--skip-invalid", "--encoding=utf-8")
    assert [row["text"] for row in tagged if row["text"]] == ["Ana", "Ana"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"a": {"b": {"text": "x"}}}\n', r"in: has no rows with a text.*--text-field a\.b\.text"),
        (b'{"text": "a", "entities": []}\n', "in:1: .*--output-field"),
        (b'// export\n{"text": "a"}\n', "in:2: is JSON, after lines of plain text"),
        (b'[{"text": "a"},\n{"text": }]', "in:2: is not valid JSON"),
        (b"a\ncaf\xc3\xa9 \xff\n", r"in:2: .*garbled.*--encoding"),
        (b"id,text,text\n1,a,b\n", "in:1: two columns are called 'text'"),
        (zstd(LINES.encode())[:-9], "in: is damaged or cut off"),
        (bz2.compress(LINES.encode())[:-9], "in: is damaged or cut off"),
    ],
)
def test_tag_refuses_bad_input_by_its_place(content, message):
    with pytest.raises(TempnerError, match=message):
        tag(write(Path("in"), content))


def test_prose_is_not_taken_for_a_table_or_for_tokens():
    lines = ["text, and more text", "O Romeo", "", "date, time, body", "I-95 is shut today"]
    assert [row["text"] for row in tag(write(Path("a.txt"), "\n".join(lines)))] == lines


def test_a_corpus_gives_its_documents_and_not_its_lines():
    conll = write(Path("2019.txt"), "Ana B-PER\nsings O\n\nit O\nrains O\n")
    table = write(Path("2019.csv"), "id,text,tag\n7,Ana,B-PER\n7,sings,O\n8,it,O\n8,rains,O\n")
    for path in (conll, table):
        assert streamed(path) == [("2019", "Ana sings"), ("2019", "it rains")]
        tokens = [["Ana", "sings"], ["it", "rains"]]
        assert [row["tokens"] for row in tag(path)] == tokens
        assert [list(document.tokens) for document in read_unlabelled([path]).documents] == tokens


def test_tag_keeps_to_ready_tokens_beside_a_field_that_may_be_no_text():
    [row] = tag(stdin=jsonl({"tokens": ["by", "Ana"], "data": "Train"}))
    assert [(entity["text"], entity["token_start"]) for entity in row["entities"]] == [("Ana", 1)]


def test_a_class_label_does_not_make_a_table_a_corpus():
    path = write(Path("a.csv"), "date,text,label\n2019,Ana sings,O\n2019,it rains,N\n")
    assert streamed(path) == [("2019", "Ana sings"), ("2019", "it rains")]


def test_a_field_may_lie_at_any_depth_and_its_date_beside_it():
    post = {"text": "Ana sings", "createdAt": "2019-03-14T10:00:00Z"}
    rows = [{"commit": {"records": [post]}, "user": {"created_at": "2009-01-01", "lang": "pt"}}]
    frame = pd.DataFrame(rows)
    frame.to_parquet("a.parquet")
    frame.to_csv("a.csv")
    field = "commit.records.0.text"
    for path in (write(Path("a.jsonl"), jsonl(*rows)), Path("a.parquet"), Path("a.csv")):
        [text] = Stream([path], ReadOptions(text_field=field, source_field="user.lang"))
        assert (text.date, text.passage.text, text.source) == ("2019-03-14", "Ana sings", "pt")
        assert tag(path, "--text-field", field)[0]["entities"][0]["text"] == "Ana"


def test_stray_files_are_counted_and_a_partition_is_a_column():
    write(Path("s/source=bbc/a.jsonl"), GOOD)
    for name, content in {"notes.txt": "Ask Bo", "job.json": '{"rows": 1}', "b.csv": ""}.items():
        write(Path("s", name), content)
    stream = Stream([Path("s")], ReadOptions())
    assert [(text.passage.text, text.source) for text in stream] == [("Ana", "bbc")]
    assert stream.notes.count_of("ignored") == 3
    write(Path("s/renamed.csv"), "date,message\n2019,Bo\n2019,Cy\n")
    with pytest.raises(TempnerError, match=r"renamed\.csv:2: none of the fields"):
        streamed("s")


WHOLE, CUT = "we saw Ana Quibson", "we saw A… https://t.co/x"


@pytest.mark.parametrize(
    ("row", "whole"),
    [
        ({"text": CUT, "extended_tweet": {"full_text": WHOLE}}, WHOLE),
        ({"text": CUT, "extended_tweet.full_text": WHOLE}, WHOLE),
        ({"text": CUT, "note_tweet": {"text": WHOLE}}, WHOLE),
        ({"text": WHOLE, "quoted_status": {"full_text": "another"}}, WHOLE),
        (
            {"full_text": f"RT @b: {CUT}", "retweeted_status": {"full_text": WHOLE}},
            f"RT @b: {WHOLE}",
        ),
        (
            {
                "text": f"RT @b: {CUT}",
                "retweeted_status": {"text": CUT, "extended_tweet": {"full_text": WHOLE}},
            },
            f"RT @b: {WHOLE}",
        ),
    ],
)
def test_a_cut_off_tweet_is_read_whole(row, whole):
    start = whole.index("Ana")
    path = write(Path("2019.jsonl"), jsonl(row | {"label": [[start, len(whole), "PER"]]}))
    assert streamed(path) == [("2019", whole)]
    assert column(read(path), "text") == [whole]
    [tagged] = tag(path)
    assert tagged.get("tagged_text", row.get("text")) == whole
    assert (tagged["entities"][-1]["start"], tagged["entities"][-1]["text"]) == (
        start,
        "Ana Quibson",
    )


def test_a_named_text_field_stays_as_it_is_and_an_envelope_is_opened():
    path = write(Path("2019.jsonl"), jsonl({"data": {"text": CUT, "note_tweet": {"text": WHOLE}}}))
    assert streamed(path) == [("2019", WHOLE)]
    assert streamed(path, text_field="data.text") == [("2019", CUT)]


def test_html_is_read_as_it_is_shown_and_offsets_count_in_the_field():
    content = '<p>it&#39;s <a href="/Tags">#<span>Boats</span></a></p><p>by Ana <b>Quibson</b></p>'
    path = write(Path("2019.jsonl"), jsonl({"content": content}, {"content": "a <3 <b> </td>"}))
    assert streamed(path) == [("2019", "it's #Boats\nby Ana Quibson"), ("2019", "a <3 <b> </td>")]
    found = tag(path)[0]["entities"]
    assert [content[e["start"] : e["end"]] for e in found] == ["Boats", "Ana <b>Quibson"]
    assert [e["text"] for e in found] == ["Boats", "Ana <b>Quibson"]


@pytest.mark.parametrize(
    "text",
    [
        "Ana says to use <br> and not <br/> here",
        "<p> opens what </p> closes, says Ana",
        "wrap Ana in <b>bold</b> &amp; see",
        "if a<b and c>d then </b>",
        "<td>Ana</tr>",
    ],
)
def test_a_text_that_merely_has_tags_stays_as_it_is(text):
    path = write(Path("2019.jsonl"), jsonl({"text": text}))
    assert streamed(path) == [("2019", text)]


def test_html_is_counted_and_can_be_decided_for_all_and_keeps_what_is_no_element():
    texts = ["<p>Ana <Quibson> has a<b and c>d</p>", "fine.<br /><br />By <i>Bo</i>, too"]
    path = write(Path("2019.jsonl"), jsonl(*({"text": text} for text in texts)))
    shown = ["Ana <Quibson> has a<b and c>d", "fine.\nBy Bo, too"]
    for html, expected in ((None, [shown[0], texts[1]]), (True, shown), (False, texts)):
        assert [text for _, text in streamed(path, html=html)] == expected
    notes = Stream([path], ReadOptions()).notes
    assert (notes.count_of("repaired"), notes.count_of("remark")) == (1, 1)


def test_unlabelled_text_keeps_the_count_of_what_was_left_out():
    path = write(Path("2019.jsonl"), jsonl({"text": "Ana"}) + '{"text": "cut')
    corpus = read_unlabelled([path], ReadOptions(skip_invalid=True))
    assert (len(corpus.documents), corpus.notes.count_of("left_out")) == (1, 1)


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_archive_is_refused_by_its_name(mode):
    Path("2019.json.bz2").write_bytes(bz2.compress(b'{"text": "Ana"}'))
    with tarfile.open("posts", mode) as archive:
        archive.add("2019.json.bz2")
    with pytest.raises(TempnerError, match="tar -xf"):
        streamed(Path("posts"))


def test_half_an_emoji_reaches_no_tagger_and_stays_in_its_row():
    path = write(Path("2019.jsonl"), jsonl({"text": "\ud83d Ana"}, {"tokens": ["Bo", "\ud83d"]}))
    assert streamed(path) == [("2019", "\ufffd Ana"), ("2019", "Bo \ufffd")]
    row = tag(path)[0]
    assert (row["text"], row["entities"][0]["start"]) == ("\ud83d Ana", 2)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("[(np.int64(0), np.int64(3), np.str_('PER'))]", [[0, 3, "PER"]]),
        (
            "[{'score': np.float32(0.5), 'word': 'np.int64(1)'}]",
            [{"score": 0.5, "word": "np.int64(1)"}],
        ),
        ("[{'start': 0}\n {'start': -1}]", [{"start": 0}, {"start": -1}]),
        ("[array([0, 3]) array(['a'], dtype=object)]", [[0, 3], ["a"]]),
        ("['a' \"'s\"\n 'b']", ["a", "'s", "b"]),
        ("[exit(1)]", "[exit(1)]"),
        ("[video] by Ana", "[video] by Ana"),
    ],
)
def test_a_list_printed_in_a_cell_is_read_and_never_run(cell, value):
    assert parsed(cell) == value


def test_quotation_marks_in_unquoted_tsv_are_text():
    path = write(Path("a.tsv"), 'date\ttext\n2019\t"Go\n2019\tsaid Ana"\n')
    assert streamed(path) == [("2019", '"Go'), ("2019", 'said Ana"')]


def test_a_code_page_is_found_after_a_long_run_of_ascii():
    content = GOOD.replace("Ana", "a " * 1000) * 200 + GOOD.replace("Ana", "Zoë Müller")
    stream = Stream([write(Path("a"), content.encode("cp1252"))], ReadOptions())
    assert list(stream)[-1].passage.text == "Zoë Müller"
    assert noted(stream, "not UTF-8") == 1


def test_tag_writes_into_no_input(monkeypatch):
    path = write(Path("in.txt"), "Ana\n")
    with pytest.raises(TempnerError, match="would replace the input"):
        tag(path, "--memory", path)
    with path.open("a") as output, ExitStack() as opened:
        monkeypatch.setattr("sys.stdout", output)
        with pytest.raises(TempnerError, match="output is written into it"):
            RowsToTag(path, ReadOptions(), None, "entities", opened)


@pytest.mark.parametrize("suffix", inputs.PACKED_SUFFIXES)
@pytest.mark.parametrize(("packed_name", "names"), [("Ana", ["Ana"]), ("Bo", ["Ana", "Bo"])])
def test_a_packed_file_is_left_out_only_beside_its_exact_copy(suffix, packed_name, names):
    write(Path("dumps/a.jsonl"), GOOD)
    with xopen(f"dumps/a.jsonl{suffix}", "wt", threads=0) as packed:
        packed.write(GOOD.replace("Ana", packed_name))
    stream = Stream([Path("dumps")], ReadOptions())
    assert [text.passage.text for text in stream] == names
    assert noted(stream, "packed copy") == 2 - len(names)
