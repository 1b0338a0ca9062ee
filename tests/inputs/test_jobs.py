"""Several files and folders as one job."""

import io
import os
import sys
from pathlib import Path

import pytest
from handmade_exports import alternative, trans_unit, xliff1

import qe_tf

TABLE = "source,mt\nOpen it.,Öffne es.\nShut it.,Schließ es.\n"
EDITED = "source,mt,pe\nOpen it.,a b c d,a b c x\n"
EXPORT = xliff1(trans_unit("7") + trans_unit("8", unit='translate="no"'))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files by name, in the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return write


def names(segments):
    return list(dict.fromkeys(segments.files))


def test_a_folder_gives_its_segments_in_the_order_of_the_names(folder, caplog):
    folder(
        {
            "job/z.CSV": TABLE,
            "job/de/b.xml": xliff1(trans_unit("7")),
            "job/a.txt": TABLE.replace(",", "\t"),
            "job/empty.xlf": xliff1(""),
            "job/~$z.xlsx": "lock",
            "job/.~lock.z.csv#": "lock",
            "job/.git/x.csv": TABLE,
            "job/__MACOSX/x.csv": "\0",
            "job/notes.txt": "Columns: id, source, mt\nMind the terms.\n",
            "job/project.xml": "<project/>",
            "job/package.json": '{\n"name": "x"\n}',
            "job/brief.pdf": "%PDF",
        }
    )
    Path("job/de/loop").symlink_to("..")
    Path("job/link.csv").symlink_to("z.CSV")
    found = qe_tf.read("job")
    assert found.files == ["a.txt", "a.txt", "de/b.xml", "z.CSV", "z.CSV"]
    assert found.ids == ["1", "2", "7", "1", "2"]
    assert found.tgt_language == ["", "", "de", "", ""]
    assert found.groups is None
    for name in ("empty.xlf", "notes.txt", "project.xml", "package.json", "brief.pdf"):
        assert name in caplog.text
    assert "lock" not in caplog.text.replace("locked", "")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("de/a.csv,fr/a.csv", ["de/a.csv", "fr/a.csv"]),
        (["fr", "de/a.csv", "./de/a.csv"], ["de/a.csv", "fr/a.csv"]),
        ("de/b, final.csv", ["b, final.csv"]),
        ([Path("de/b, final.csv"), "de/[1].csv"], ["[1].csv", "b, final.csv"]),
        ("*/a.*", ["de/a.csv", "fr/a.csv"]),
    ],
)
def test_names_tell_the_files_apart(folder, given, expected):
    folder(dict.fromkeys(["de/a.csv", "fr/a.csv", "de/b, final.csv", "de/[1].csv"], TABLE))
    found = qe_tf.read(given)
    assert names(found) == expected
    assert len(found) == 2 * len(expected)


def test_every_bad_file_is_named_at_once(folder):
    folder({"job/a.csv": TABLE, "job/b.xlf": "<xliff", "job/c.xls": "", "job/d.csv": "x,y\n1,2\n"})
    with pytest.raises(qe_tf.QEError, match=r"(?s)3 of the 4 .*b\.xlf.*c\.xls.*d\.csv"):
        qe_tf.read("job")


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ("job/a.csv,job/typo.csv", {}, "typo.csv"),
        ("absent", {}, "absent"),
        ("other", {}, "there is no CSV"),
        ("job", {"labels": "job/a.csv"}, "--labels lines up with one file"),
        ("job", {"pre_edit": "job/a.csv"}, "is not a folder"),
        ("job", {}, "b.csv has no source text"),
        (["-", "job"], {}, "standard input"),
    ],
)
def test_refusals_name_the_cause(folder, given, options, message):
    folder({"job/a.csv": TABLE, "job/b.csv": "mt\nÖffne es.\n", "other/a.pdf": ""})
    with pytest.raises(qe_tf.QEError, match=message):
        qe_tf.read(given, **options)


def test_column_flags_are_for_the_tables_among_the_files(folder):
    folder({"job/a.csv": TABLE.replace("mt", "Engine"), "job/b.xlf": EXPORT})
    found = qe_tf.read("job", mt_column="Engine")
    assert found.mt == ["Öffne es.", "Schließ es.", "Sitz", "Sitz"]
    assert found.locked == [False, False, False, True]


@pytest.mark.parametrize(
    ("column", "groups"),
    [
        ("", ["a.csv", "b.xlf"]),
        ("job", ["j1", "b.xlf"]),
        ("file", ["a.csv", "a"]),
        ("none", None),
    ],
)
def test_each_file_is_a_group_unless_a_column_is(folder, column, groups):
    folder(
        {
            "job/a.csv": "job,source,mt,pe\nj1,Open it.,a b,a c\n",
            "job/b.xlf": xliff1(trans_unit(rest=alternative())),
            "job/not-started.csv": "job,source,mt,pe\nj2,Open it.,a b,\n",
        }
    )
    assert qe_tf.read("job", training=True, group_column=column).groups == groups


def test_a_language_flag_is_for_the_files_that_state_none(folder):
    folder({"job/a.csv": TABLE, "job/b.xlf": EXPORT})
    assert qe_tf.read("job", tgt_language="fr").tgt_language == ["fr", "fr", "de", "de"]


def test_one_file_is_no_group(folder):
    folder({"job/a.csv": EDITED})
    assert qe_tf.read("job", training=True).groups is None


def test_post_edits_give_hter_beside_a_column_of_it(folder):
    folder({"job/a.csv": EDITED, "job/b.csv": "source,mt,HTER\nShut it.,Zu.,0.5\n"})
    assert qe_tf.read("job", training=True).labels.tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("source,mt,rating\nShut it.,Zu.,4\n", "'hter', but those of b.csv are 'rating'"),
        ("source,mt,hter\nShut it.,Zu.,40\n", "to 100 in b.csv"),
        (TABLE, "b.csv has no post-edits"),
    ],
)
def test_labels_of_two_kinds_are_not_pooled(folder, other, message):
    folder({"job/a.csv": EDITED, "job/b.csv": other})
    with pytest.raises(qe_tf.QEError, match=message):
        qe_tf.read("job", training=True)


def test_earlier_exports_are_matched_by_name(folder):
    for name in ("a", "b"):
        folder({f"job/{name}.xlf": xliff1(trans_unit(target=f"final {name}"))})
        folder({f"job/before/{name}.xlf": xliff1(trans_unit(target=f"draft {name}"))})
    found = qe_tf.read("job", training=True, pre_edit=Path("job/before"))
    assert (found.mt, found.pe) == (["draft a", "draft b"], ["final a", "final b"])


@pytest.mark.parametrize(
    "content",
    [
        b"source;mt\nSit;Sitz\n",
        "source\tmt\r\nSit\tSitz\r\n".encode("utf-16"),
        b'\xef\xbb\xbf{"src": "Sit", "mt": "Sitz"}\n',
        xliff1(trans_unit()).encode("utf-16"),
    ],
)
def test_standard_input_in_any_format_leaves_no_file(monkeypatch, tmp_path, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    monkeypatch.setattr("tempfile.tempdir", os.fspath(tmp_path))
    assert qe_tf.read("-").mt == ["Sitz"]
    assert not list(tmp_path.iterdir())
