import json
import subprocess
import sys
from pathlib import Path

from tempner.corpus.datasets.demo import DemoSettings, generate_annotations
from tests import tiny


def tempner(*arguments, stdin=""):
    command = [Path(sys.executable).with_name("tempner"), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_three_commands_lead_from_a_doccano_export_to_a_report_and_tagged_text():
    rows = [
        r for r in generate_annotations(DemoSettings(documents_per_year=150)) if r["date"] > "2017"
    ]
    Path("my.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    tempner("init", "my.jsonl", "--embedding", "characters", "--seeds", "1")
    small = [f"{key}={json.dumps(tiny.SETTINGS[key])}" for key in ("network", "training")]
    printed = tempner("run", "--", "--config", *small)
    table = Path("results/table5.csv").read_text().split()
    assert [row.split(",")[0] for row in table[1:]] == [
        "base",
        "sequential",
        "finetune",
        "weighting",
        "year_prediction",
    ]
    assert table[1].split(",")[1] in printed
    assert "results/my/report.html" in printed
    assert "synthetic" not in Path("results/my/report.html").read_text().lower()

    lines = tempner("tag", "results/my/model", stdin="".join(f"{r['text']}\n" for r in rows[-50:]))
    found = [
        {(e["start"], e["end"], e["type"]) for e in json.loads(line)["entities"]}
        for line in lines.splitlines()
    ]
    gold = [{tuple(span) for span in row["label"]} for row in rows[-50:]]
    assert sum(len(a & b) for a, b in zip(found, gold, strict=True)) > sum(map(len, gold)) / 3
