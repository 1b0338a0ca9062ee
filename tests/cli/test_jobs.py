"""A folder through `train`, `predict` and `check`."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from conftest import parse_tsv
from handmade_exports import trans_unit, xliff1

import qe_tf
from qe_tf.data import synthetic

NAMES = ["a, final.csv", "b.xlsx", "sub/c.xliff"]


def write_csv(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def job(cli):
    """Three formats, with 2, 1 and 2 segments, of 3 + 4, 3, and 1 + 2 words. The last is locked."""
    write_csv(
        "job/a, final.csv",
        [
            ("id", "source", "mt", "note"),
            (1, "Open the table.", "Öffnen Sie den Tisch.", "mine"),
            (2, "Print 5 blue pages.", "  🙂 Drucken Sie 6 Tisch Seiten. ", ""),
        ],
    )
    book = openpyxl.Workbook()
    book.active.append(["Source", "Target"])
    book.active.append(["Close the file.", "Schließen Sie die Datei."])
    book.save("job/b.xlsx")
    Path("job/sub").mkdir()
    units = trans_unit("1") + trans_unit("2", "Acme Inc.", "Acme Inc.", unit='translate="no"')
    Path("job/sub/c.xliff").write_text(xliff1(units), encoding="utf-8")


@pytest.fixture
def predict(cli, job, text_model):
    return lambda *more, **how: cli("predict", f"--model_dir={text_model}", *more, **how)


def test_a_folder_scores_as_its_files_do(predict):
    rows = parse_tsv(predict("--input=job"))
    assert [row["file"] for row in rows] == [NAMES[i] for i in (0, 0, 1, 2, 2)]
    alone = [row for name in NAMES for row in parse_tsv(predict(f"--input=job/{name}"))]
    assert [row["score"] for row in rows] == [row["score"] for row in alone]
    assert "file" not in alone[0]
    paths = [f"job/{name}" for name in reversed(NAMES)]
    assert parse_tsv(predict("--input", *paths)) == rows
    assert parse_tsv(predict(*(f"--input={path}" for path in paths))) == rows


def test_the_command_line_replaces_a_flagfiles_input(predict):
    Path("flags").write_text("--input=job/b.xlsx\n--input=job/sub/c.xliff\n")
    assert len(parse_tsv(predict("--flagfile=flags"))) == 3
    assert len(parse_tsv(predict("--flagfile=flags", "--input=job/b.xlsx"))) == 1


def test_the_summary_counts_by_file_and_in_total(predict):
    limit = ("--input=job", "--max_hter=0.4", "--risk=0.1")
    rows = parse_tsv(predict(*limit))
    summary = json.loads(predict(*limit, "--format=summary"))
    files, total = summary["files"], summary["total"]
    assert [(f["file"], f["segments"], f["words"]) for f in files] == [
        (NAMES[0], 2, 7),
        (NAMES[1], 1, 3),
        (NAMES[2], 2, 3),
    ]
    assert (total["words"], total["words_locked"], total["warnings"]["numbers"]) == (13, 2, 1)
    skipped = sum(w for w, r in zip([3, 4, 3, 1, 2], rows, strict=True) if r["decision"] == "skip")
    assert (total["words_to_skip"], total["words_to_review"]) == (skipped, 11 - skipped)
    edits = np.dot([float(row["score"]) for row in rows], [5, 7, 5, 1, 0])
    assert total["edits"]["lower"] <= total["edits"]["expected"] == round(edits)
    assert total["edits"]["expected"] <= total["edits"]["upper"]
    assert (summary["max_hter"], summary["risk"], files[2]["languages"]) == (0.4, 0.1, ["en-de"])
    assert "words_to_skip" not in json.loads(predict("--input=job", "--format=summary"))["total"]


def test_a_model_without_intervals_gives_only_counts(cli, job):
    qe_tf.train(synthetic.job(30), "mean", calibrate=False).save("bare")
    Path("job/brief.pdf").touch()
    Path("job/empty.xlf").write_text(xliff1(""))
    summary = json.loads(cli("predict", "--model_dir=bare", "--input=job", "--format=summary"))
    assert (summary["total"]["words"], "edits" in summary["total"]) == (13, False)
    assert summary["passed_over"] == ["job/brief.pdf", "job/empty.xlf"]


@pytest.mark.parametrize(
    ("name", "measure", "factor"),
    [
        ("seconds", "hours", 1 / 3600),
        ("Editing time (min)", "hours", 1 / 60),
        ("time", "time", 1),
        ("seconds per word", None, None),
        ("score_min", None, None),
    ],
)
def test_hours_need_a_known_unit(name, measure, factor):
    rows = np.random.default_rng(0).uniform(10, 90, size=(60, 1))
    segments = qe_tf.Segments(features=rows, labels=rows[:, 0], label_name=name)
    model = qe_tf.train(segments, "mean", higher_is_better=False)
    prediction, summary = model.predict(segments), qe_tf.Summary(model)
    summary.add(segments, prediction)
    total = summary.to_dict()["total"]
    assert {"edits", "hours", "time"} & {*total} == {measure} - {None}
    if measure:
        assert total[measure]["expected"] == pytest.approx(prediction.score.sum() * factor, 0.001)


def test_offsets_count_the_text_as_it_was_given(predict):
    lines = predict("--input=job", "--format=jsonl").splitlines()
    record = json.loads(lines[1])
    assert (len(lines), record["file"], record["id"]) == (5, NAMES[0], "2")
    assert record["mt"] == "  🙂 Drucken Sie 6 Tisch Seiten. "
    assert record["words"]
    for word in record["words"]:
        assert record["mt"][word["start"] : word["end"]] == word["text"]
    spans = next(found["spans"] for found in record["findings"] if found["check"] == "numbers")
    assert [record[s["side"]][s["start"] : s["end"]] for s in spans] == ["5", "6"]


def test_copies_of_a_folder_are_those_of_its_files(predict):
    Path("job/empty.xlf").write_text(xliff1(""))
    before = contents("job")
    predict("--input=job", "--out=scored.v1")
    for name in NAMES:
        predict(f"--input=job/{name}", f"--out=alone/{name}")
    assert contents("scored.v1") == contents("alone") | {"empty.xlf": before["empty.xlf"]}
    assert contents("job") == before


def test_scoring_a_copy_again_keeps_a_column_of_meanings(predict):
    predict("--input=job/a, final.csv", "--out=first.csv")
    header, *rows = Path("first.csv").read_text(encoding="utf-8").splitlines()
    lines = [f"{header},meaning", *(f"{row},furniture" for row in rows)]
    Path("first.csv").write_text("\n".join(lines), encoding="utf-8")
    assert predict("--input=first.csv", "--format=copy").count("furniture") == 2


def test_a_copy_that_someone_changed_is_not_replaced(predict):
    predict("--input=job", "--out=scored")
    predict("--input=job", "--out=scored")
    Path("scored/b.xlsx").unlink()
    Path("scored/sub/c.xliff").write_text("a day's work")
    before = contents("scored")
    assert "c.xliff exists" in predict("--input=job", "--out=scored", fails=True)
    assert contents("scored") == before


def test_results_inside_the_folder_are_not_read_next_time(cli, predict):
    rows = predict("--input=job")
    for _ in range(2):
        for out in ("scored", "scores.tsv", "scores.jsonl", "review.html"):
            predict("--input=job", f"--out=job/{out}")
        predict("--input=job", "--format=summary", "--out=job/summary.json")
        cli("check", "--input=job", "--out=job/warnings.tsv")
    assert predict("--input=job") == rows
    assert len(parse_tsv(predict("--input=job/scored"))) == 5


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--out=job", "holds files of the job"),
        ("--out=job/sub", "holds files of the job"),
        ("--out=job/b.xlsx", "job"),
        ("--out=job/all.csv", "next time"),
        ("--out=all.xliff", "go to a folder"),
        ("--format=copy", "go to a folder"),
        ("--out=all.json", "--format"),
        ("--format=summary --out=quote.xlsx", "not written as .xlsx"),
    ],
)
def test_no_output_harms_the_job(predict, argument, message):
    before = contents(".")
    assert message in predict("--input=job", *argument.split(), fails=True)
    assert contents(".") == before


def test_one_bad_file_leaves_no_copies(predict):
    Path("job/z.xlsx").write_text("not a workbook")
    assert "z.xlsx" in predict("--input=job", "--out=scored", fails=True)
    assert not Path("scored").exists()


def test_a_folder_as_one_table(predict):
    predict("--input=job", "--out=all.csv")
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["file"], row["id"], row["source"]) for row in csv.DictReader(file)]
    assert rows[2:4] == [(NAMES[1], "1", "Close the file."), (NAMES[2], "1", "Sit")]


def test_a_glossary_miss_is_never_skipped(predict):
    write_csv("terms.csv", [("source", "target"), ("file", "Akte")])
    row = parse_tsv(predict("--input=job", "--glossary=terms.csv", "--max_hter=0.9"))[2]
    assert (row["warning"], row["decision"]) == ("glossary", "review")


def test_check_numbers_each_file_and_leaves_its_glossary_out(cli, job):
    write_csv("job/terms.csv", [("source", "target"), ("table", "Tabelle")])
    rows = parse_tsv(cli("check", "--input=job", "--glossary=job/terms.csv"))
    assert [(row["segment"], row["warning"]) for row in rows] == [
        ("1", "glossary"),
        ("2", "numbers"),
        ("1", ""),
        ("1", ""),
        ("2", "locked"),
    ]
    out = "--out=terms.tsv"
    shutil.move("job/terms.csv", "terms.tsv")
    assert "is an input" in cli("check", "--input=job", "--glossary=terms.tsv", out, fails=True)


def test_training_on_a_folder_leaves_its_dev_files_out(cli):
    for seed, name in enumerate(["a.csv", "b.csv", "latest/c.csv"]):
        edits = synthetic.job(30, seed)
        rows = zip(edits.src, edits.mt, edits.pe, strict=True)
        write_csv(f"done/{name}", [("source", "mt", "pe"), *rows])
    cli("train", "--input=done", "--dev_input=done/latest", "--model=mean")
    assert cli.errors.count("Reading done/") == 3
    assert cli.errors.count("Reading done/latest/c.csv") == 1


def test_hter_keeps_a_line_for_each_segment_of_a_folder(cli):
    write_csv("done/a.csv", [("mt", "pe"), ("not started", "")])
    write_csv("done/b.csv", [("mt", "pe"), ("a b c d", "a b c x")])
    assert cli("hter", "--input=done") == "\n0.250000\n"


@pytest.mark.parametrize("command", ["check", "features"])
def test_tabs_are_not_written_as_csv(cli, job, command):
    assert "not written as .csv" in cli(command, "--input=job/b.xlsx", "--out=x.csv", fails=True)
