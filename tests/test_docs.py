"""The docs' commands and Python examples run as written, on small synthetic data."""

import json
import re
import shlex
from concurrent.futures import Future
from os.path import getmtime
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import pytest
import tiny_encoder
from conftest import has_labse, write_lines

import qe_tf
from qe_tf.data import catalogue, synthetic
from qe_tf.reproduction.experiments import runs, work, workers
from qe_tf.reproduction.papers import results
from qe_tf.text import hter

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def job(rows, seed):
    made = hter.labelled(synthetic.job(rows, seed))
    return made.replace(features=np.random.default_rng(seed).random((rows, 17)))


def write_xliff(path, made, targets):
    units = "".join(
        f'<trans-unit id="{name}"><source>{escape(src)}</source><target>{escape(target)}</target>'
        "</trans-unit>"
        for name, src, target in zip(made.ids, made.src, targets, strict=True)
    )
    content = f'<xliff version="1.2"><file original="a"><body>{units}</body></file></xliff>'
    path.write_text(content, encoding="utf-8")


def write_workbook(path, made):
    book = openpyxl.Workbook()
    book.active.append(["Source", "MT", "Post-edit", "Job", "Rating"])
    for row, texts in enumerate(zip(made.src, made.mt, made.pe, strict=True)):
        book.active.append([*texts, f"job {row % 12}", round(5 - 4 * made.labels[row])])
    book.save(path)


@pytest.fixture
def users_files(tmp_path):
    old, new = job(150, 0), job(40, 1)
    write_workbook(tmp_path / "jobs.xlsx", old)
    write_workbook(tmp_path / "new.xlsx", new)
    for name, made, targets in (
        ("after", old, old.pe),
        ("before", old, old.mt),
        ("new", new, new.mt),
    ):
        write_xliff(tmp_path / f"{name}.xliff", made, targets)
    for side in ("src", "mt", "pe"):
        write_lines(tmp_path / f"{side}.txt", getattr(old, side))
    write_lines(tmp_path / "theirs.txt", job(40, 4).labels)
    qe_tf.train(old, "linear").save(tmp_path / "model")
    (tmp_path / "flags").symlink_to(ROOT / "flags")


@pytest.fixture
def small_catalogue(monkeypatch):
    """Every public set is synthetic, and a table trains every run here, with small settings."""

    def forget():
        for cached in (catalogue.load_dataset, runs.loaded, runs._unlabelled, results._with_seed):
            cached.cache_clear()

    def submit(_, job):
        future = Future()
        future.set_result(work.execute(job))
        return future

    found = catalogue.Dataset(job(60, 2), job(30, 3), job(40, 4))
    for name in catalogue.DATASETS:
        monkeypatch.setitem(catalogue.DATASETS, name, (lambda _: found, ("none",)))
    monkeypatch.setattr(workers.LocalWorkers, "submit", submit)
    forget()
    yield
    forget()


def shortened(arguments, encoder):
    """The same command, small enough for a test."""
    text = " ".join(arguments)
    if "--encoder=" in text:
        return [*shlex.split(re.sub(r"--encoder=\S+", f"--encoder={encoder}", text)), "--folds=3"]
    if arguments[0] in ("table1", "all") and "--models=" not in text:
        return [*arguments, "--models=mean,linear"]
    if re.search(r"nn|dgp|dkl", text):
        return [*arguments, "--epochs=1"]
    return [*arguments, "--iterations=2"] if re.search(r"\bgp\b", text) else arguments


@pytest.mark.parametrize("name", ["README.md", "docs/team-guide.md", "docs/researcher-guide.md"])
def test_commands(name, cli, users_files, small_catalogue, tmp_path):
    encoder = tiny_encoder.write(tmp_path / "encoder")
    lines = "".join(blocks(ROOT / name, "sh")).splitlines()
    assert lines
    for line in lines:
        program, *arguments = shlex.split(line, comments=True)
        assert program in ("qe-tf", "./run_all.sh")
        # The first is running, and the others have tests of their own.
        if arguments[0] in ("test", "demo") or "--scheduler" in line:
            continue
        is_ready_made = arguments[0] == "predict" and "--model_dir" not in line
        if is_ready_made and not has_labse():
            continue
        output = cli(*shortened(arguments, encoder))
        written = [a.removeprefix("--out=") for a in arguments if a.startswith("--out=")]
        assert all(Path(path).exists() for path in written) and (written or output), line
        if arguments[0] == "table1":
            cells = json.loads(max(Path("results").glob("table1*.json"), key=getmtime).read_text())
            assert all(cell["measured"] > 0 for cell in cells["cells"]), line


@pytest.mark.parametrize("name", ["python.md", "architecture.md"])
def test_python_examples(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = blocks(ROOT / "docs" / name, "python")
    assert examples
    for example in examples:
        exec(example, {"__name__": __name__})
        assert re.match(r"\[ ?-?\d", capsys.readouterr().out)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")
    ):
        other = page.parent / target if target else page
        assert other.exists(), target
        assert not anchor or anchor in anchors(other), f"{target}#{anchor}"
