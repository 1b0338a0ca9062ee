"""`train`, `predict`, `evaluate` and `demo`, as a user runs them."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from conftest import curve, parse_tsv, write_lines
from lxml import etree, html
from scipy import stats

from qe_tf.cli.main import COMMANDS
from qe_tf.inputs import reading
from qe_tf.models import MODELS

FLAGS = Path(__file__).parents[2] / "flags"
HOSTILE = [
    ["=1+1", "Open the file.", "=HYPERLINK(A1)"],
    ["b", "<script>x</script>", "<img src=x> den Tisch"],
]


@pytest.fixture
def files(tmp_path):
    data = curve()
    np.savetxt(tmp_path / "features", data.features, delimiter="\t")
    np.savetxt(tmp_path / "labels", 100 * data.labels)
    return data


@pytest.fixture
def predict(cli, text_model, tmp_path):
    with (tmp_path / "new.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "source", "target"], *HOSTILE])
    return lambda *flags, **options: cli("predict", f"--model_dir={text_model}", *flags, **options)


def test_train_predict_evaluate(cli, files):
    report = cli("train", "--model=linear", "--features=features", "--labels=labels", "--out=m")
    assert "beats the training mean" in report
    cli("predict", "--model_dir=m", "--features=features", "--out=p.tsv")
    rows = parse_tsv(Path("p.tsv").read_text())
    assert list(rows[0]) == ["score", "lower", "upper", "warning"]
    found = json.loads(cli("evaluate", "--gold=labels", "--pred=p.tsv", "--format=json"))[
        "systems"
    ][0]
    assert found["pearson"] == pytest.approx(
        stats.pearsonr(files.labels, [float(r["score"]) for r in rows])[0]
    )
    assert 1 < found["rmse"] < 10
    assert found["coverage"] > 0.8


def test_train_says_when_it_learned_nothing(cli, files):
    np.savetxt("labels", np.random.default_rng(1).random(300))
    assert "no better than the training mean" in cli(
        "train", "--features=features", "--labels=labels"
    )


def test_predict_says_when_nothing_can_be_skipped(cli, files):
    cli("train", "--model=mean", "--features=features", "--labels=labels", "--out=m")
    rows = parse_tsv(
        cli(
            "predict",
            "--model_dir=m",
            "--features=features",
            "--max_hter=50",
            "--nohigher_is_better",
        )
    )
    assert {row["decision"] for row in rows} == {"review"}
    assert "No segment can be skipped safely" in cli.errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nonsense", "no command"),
        ("train", "nothing to train on"),
        ("train --modle=gp", "Unknown command line flag 'modle'"),
        ("train --features=absent --labels=labels", "absent: No such file"),
        ("train --features=features --labels=labels --out=.", "not a saved model"),
        ("train --dataset=wmt99", "choose from"),
        ("train --cell=table1/gp/xx", "choose from en-de"),
        ("predict --model_dir=. --features=features", "not a saved model"),
        ("predict --model_dir=m --features=labels", "scoring labels: .* 4 feature columns"),
        ("predict --model_dir=m --features=features --out=features", "would be overwritten"),
        ("predict --model_dir=m --features=features --coverage=90", "between 0 and 1"),
        ("predict --model_dir=m --features=features --out=/dev/full", "No space left"),
        ("predict --model_dir=m --features=features --out=x.json", "not written as .json"),
        ("predict --model_dir=m --features=features --max_hter=50", "--higher_is_better"),
        ("predict --model_dir=m --features=features --encoder=x", "trained without encoder"),
        ("predict --model_dir=m --features=a --features=b", "--features is given 2 times"),
        ("evaluate --gold=labels --pred=a --pred b", "as --pred=a,b"),
        ("hter --mt=labels --pe=labels --out=x.xlsx", "not written as .xlsx"),
        ("table1 --models=forest", "choose from"),
        ("audit", "never trains"),
    ],
)
def test_mistakes_get_one_plain_message(cli, files, arguments, message):
    cli("train", "--model=mean", "--features=features", "--labels=labels", "--out=m")
    assert re.search(message, cli(*arguments.split(), fails=True))


def test_a_late_error_leaves_the_old_output(predict, tmp_path):
    write_lines(tmp_path / "src", ["a", "b"])
    write_lines(tmp_path / "mt", ["a"])
    write_lines(tmp_path / "out", ["old"])
    predict("--src=src", "--mt=mt", "--out=out", fails=True)
    assert Path("out").read_text() == "old\n"
    assert not list(tmp_path.glob(".*"))


def test_text_stays_text_in_every_output(predict):
    assert parse_tsv(predict("--input=new.csv"))[0]["id"] == "'=1+1"
    for name in ("copy.csv", "copy.xlsx", "copy.jsonl", "page.html"):
        predict("--input=new.csv", f"--out={name}")
    rows = list(csv.reader(Path("copy.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0][:5] == ["id", "source", "target", "score", "lower"]
    assert rows[1][2] == "'=HYPERLINK(A1)"
    cell = openpyxl.load_workbook("copy.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=HYPERLINK(A1)", "s")
    assert json.loads(Path("copy.jsonl").read_text().splitlines()[0])["target"] == "=HYPERLINK(A1)"
    page = html.parse("page.html")
    assert not page.xpath("//img | //script[text()='x']")
    assert "<img src=x> den Tisch" in page.getroot().text_content()
    scores = [float(score) for score in page.xpath("//article//strong/text()")]
    assert scores == sorted(scores, reverse=True)


def test_a_workbook_copy_keeps_its_rows_and_columns(predict):
    book = openpyxl.Workbook()
    for row in [
        ["Job"],
        ["Source", "MT", "Score"],
        [],
        ["Open the file.", "", 7],
        ["Open the file.", "Öffnen Sie die Datei.", 8],
    ]:
        book.active.append(row)
    book.create_sheet("Notes")
    book.save("in.xlsx")
    predict("--input=in.xlsx", "--out=out.xlsx")
    copy = openpyxl.load_workbook("out.xlsx")
    rows = list(copy.active.values)
    assert copy.sheetnames == ["Sheet", "Notes"]
    assert rows[1][2:4] == ("Score", "qe_score")
    assert (rows[3][2], rows[3][6]) == (7, "empty")
    assert rows[4][3] < rows[3][3]


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        (
            "a.xlf",
            '<xliff xmlns="urn:x"><file><body><trans-unit id="7"><source>a</source><target>'
            "b</target></trans-unit></body></file></xliff>",
            "trans-unit",
        ),
        (
            "a.xlf",
            '<xliff xmlns="urn:x"><file><unit id="7"><segment><source>a</source><target>'
            "b</target></segment></unit></file></xliff>",
            "notes",
        ),
        (
            "a.tmx",
            '<tmx><body><tu tuid="7"><tuv xml:lang="en"><seg>a</seg></tuv><tuv xml:lang="de">'
            "<seg>b</seg></tuv></tu></body></tmx>",
            "tu",
        ),
    ],
)
def test_a_bilingual_copy_has_one_note_a_segment(predict, name, text, place):
    Path(name).write_text(text)
    predict(f"--input={name}", f"--out=once-{name}")
    predict(f"--input=once-{name}", f"--out=twice-{name}")
    (note,) = etree.parse(f"twice-{name}").iter("{*}note")
    assert note.text.startswith("qe-tf: score=") and note.getparent().tag.endswith(place)
    again = reading.read(reading.Files(input=f"twice-{name}"), training=False)
    assert (again.ids, again.src, again.mt) == (["7"], ["a"], ["b"])
    predict(f"--input={name}", "--out=table.csv")
    assert Path("table.csv").read_text("utf-8-sig").splitlines()[1].startswith("1,7,a,b,")


@pytest.mark.parametrize("form", ["wmt", "wmt20", "wmt21"])
def test_submissions_evaluate_as_plain_output_does(cli, files, form):
    data = "--features=features", "--labels=labels", "--nohigher_is_better"
    cli("train", "--model=linear", *data, "--out=m")
    cli("predict", "--model_dir=m", "--features=features", "--out=plain")
    lines = cli(
        "predict",
        "--model_dir=m",
        "--features=features",
        f"--format={form}",
        "--language_pair=en-de",
    ).splitlines()
    head = 2 * (form == "wmt21")
    write_lines(Path("sorted"), lines[:head] + sorted(lines[head:]))
    found = json.loads(
        cli("evaluate", "--gold=labels", "--pred=plain,sorted", "--format=json", "--resamples=0")
    )
    assert found["systems"][0]["rmse"] == found["systems"][1]["rmse"]
    assert found["williams"][0]["p"] == 0.5


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([0.1, 0.2], "gold has 4 scores, but pred has 2"),
        ([10, 25, 30, 45], "scales differ"),
        ([f"m\t{n}\t0.{n}\t0" for n in (1, 2, 3, 5)], "no segment '4'"),
        ([f"m\t{n}\t0\t{n}" for n in (1, 2, 3, 4)], "holds ranks"),
        (["score\tlower", "0.1\t0", "x\t0", "0.2\t0", "0.3\t0"], "pred, line 3"),
    ],
)
def test_evaluate_catches_mismatches(cli, tmp_path, lines, message):
    write_lines(tmp_path / "gold", [0.1, 0.2, 0.3, 0.4])
    write_lines(tmp_path / "pred", lines)
    assert message in cli("evaluate", "--gold=gold", "--pred=pred", fails=True)


def test_evaluate_joins_by_id_and_explains_a_constant(cli, tmp_path):
    write_lines(tmp_path / "gold", ["id;hter", "a;0,1", "b;0,2", "c;0,6"])
    write_lines(tmp_path / "pred", ["score\tid", "60\tc", "10\ta", "20\tb"])
    write_lines(tmp_path / "flat", [30] * 3)
    output = cli(
        "evaluate", "--gold=gold", "--pred=pred,flat", "--pred_scale=0.01", "--format=json"
    )
    exact, flat = json.loads(output)["systems"]
    assert exact["rmse"] == pytest.approx(0)
    assert flat["pearson"] is None and "every prediction is the same" in flat["note"]


def test_demo(cli):
    assert "synthetic" in cli("demo", "--out=demo")
    assert "<mark" in Path("demo/review.html").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert "--flagfile" in capsys.readouterr().out


def test_trains_help_leads_with_what_a_team_needs(cli, capsys):
    with pytest.raises(SystemExit):
        cli("train", "--help")
    team, papers = capsys.readouterr().out.split("The papers' tables and models:")
    assert re.findall(r"^  --(\w+)", team, re.M)[:3] == ["input", "out", "group_column"]
    assert "--encoder " in team and "--label_divisor" in papers and "--units " in papers


def test_predict_says_when_warnings_are_what_stops_a_skip(cli, predict):
    Path("new.csv").write_text("source,mt\n" + "Close the file.,<b>Schließen Sie die Datei.\n" * 2)
    predict("--input=new.csv", "--max_hter=0.4", "--risk=0.1")
    assert "Another 2 scored well enough, but have a warning" in cli.errors


def test_flagfiles(cli, files):
    assert set(MODELS) <= {path.stem for path in FLAGS.iterdir()}
    flagfiles = [f"--flagfile={FLAGS / name}.flags" for name in ("krr", "literal")]
    cli("train", *flagfiles, "--gamma=0.1", "--features=features", "--labels=labels", "--out=m")
    manifest = json.loads(Path("m/manifest.json").read_text())
    assert (manifest["model"], manifest["settings"]["rank"], manifest["settings"]["gamma"]) == (
        "krr",
        0,
        0.1,
    )


def test_stack_predicts_without_the_training_libraries(predict, text_model):
    script = (
        "import sys; from qe_tf.cli.main import main; main(); "
        "assert not {'tensorflow', 'sklearn', 'pandas'} & sys.modules.keys()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "predict", f"--model_dir={text_model}", "--input=new.csv"],
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr


def test_a_closed_pipe_ends_quietly(files, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "qe_tf", "evaluate", "--gold=labels", "--pred=labels"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writer)
    assert done.returncode == 141 and b"rror" not in done.stderr
