"""Tables of terms, as people lay them out."""

import logging

import openpyxl
import pytest

from qe_tf import Glossary, QEError, Segments

SRC = "Open the file in Acme Cloud."
TRANSLATIONS = [
    "Öffne die Datei in Acme Cloud.",
    "Öffne das Dokument in Acme Cloud.",
    "Öffne die Akte in Acme Cloud.",
    "Öffne die Datei in der Acme-Wolke.",
]
# For those translations: both allowed terms pass, and a wrong term and a changed name do not.
RIGHT = [False, False, True, True]


@pytest.fixture
def read(tmp_path):
    def read(text, name="terms.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding, newline="")
        return Glossary.read(tmp_path / name)

    return read


def warned(glossary, src=SRC, translations=TRANSLATIONS, **languages):
    segments = Segments([src] * len(translations), translations, **languages)
    return [bool(found) for found in glossary.check(segments)]


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nfile,Datei|Dokument\nAcme Cloud,\n",
        "source,target\nfile,Datei\nfile,Dokument\nAcme Cloud,Acme Cloud\n",
        "Target term;Source term\r\nDatei, Dokument;file\r\n;Acme Cloud\r\n",
        "Term\tTranslation\tNotes\nfile\tDatei / Dokument\tnoun\nAcme Cloud\t[Do not translate]\n",
        "Term,Translation,Source\nfile,Datei;Dokument,manual\nAcme Cloud,DNT,legal\n",
        "source,target 1,target 2,DNT\nfile,Datei,Dokument,no\nAcme Cloud,,,yes\nopen,,,\n",
        "source,target,translatable\nfile,Datei|Dokument,TRUE\nAcme Cloud,Acme-Wolke,FALSE\n",
        "source,target,synonyms,type\nfile,Datei,Dokument,\nAcme Cloud,,,non-translatable\n",
        "src,tgt,status\nfile,Datei|Dokument,approved\nfile,Akte,Deprecated\nAcme Cloud,,\n",
        "source,target,do not use\nfile,Datei|Dokument,Akte\nAcme Cloud,-,\n",
        "No,en-US,de_DE,de_DE\n1,file,Datei,Dokument\n2,Acme Cloud,,\n",
        "German,English\nDatei|Dokument,file\n,Acme Cloud\n",
        "English,Deutsch\nfile,Datei|Dokument\nAcme Cloud,\n",
        "term_en,term_de\nfile,Datei|Dokument\nAcme Cloud,\n",
        "Source (en),Target (de)\nfile,Datei|Dokument\nAcme Cloud,\n",
        "Acme's terms\n\nEnglish;German\n\n file ;Datei|Dokument\nAcme Cloud;\n",
        "file\tDatei|Dokument\nAcme Cloud\tAcme Cloud\n",
    ],
)
@pytest.mark.parametrize("languages", [{}, {"src_language": "en", "tgt_language": "de-AT"}])
def test_layouts(read, text, languages):
    assert warned(read(text), **languages) == RIGHT


def test_unicode_text_json_lines_and_workbooks(read, tmp_path):
    text = "source\ttarget\r\nfile\tDatei|Dokument\r\nAcme Cloud\t\r\n"
    assert warned(read(text, "terms.txt", "utf-16")) == RIGHT
    lines = '{"en": "file", "de": ["Datei", "Dokument"]}\n{"en": "Acme Cloud"}\n'
    assert warned(read(lines, "terms.jsonl")) == RIGHT
    book = openpyxl.Workbook()
    book.active.append(["Read this first"])
    sheet = book.create_sheet("Terms")
    for row in (["English", "German"], ["file", "Datei\nDokument"], ["Acme Cloud"]):
        sheet.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert warned(Glossary.read(tmp_path / "terms.xlsx")) == RIGHT


@pytest.mark.parametrize("head", ["Do not translate", "term", "English"])
def test_a_list_of_names_suits_any_languages(read, head):
    glossary = read(f"{head}\nAcme Cloud\n")
    assert warned(glossary, src_language="en", tgt_language="de") == [False, False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "en,de,fr,pt-BR,pt-PT\nfile,Datei,fichier,arquivo,ficheiro\nopen,,ouvrir,,\n",
        "source,target,target language\nfile,Datei,de\nfile,fichier,fr\nopen,ouvrir,fr\n"
        "file,arquivo,pt-BR\nfile,ficheiro,pt-PT\n",
    ],
)
def test_the_segments_choose_among_languages(read, text):
    glossary, words = read(text), ["Datei", "Ouvrir le fichier", "arquivo", "ficheiro"]
    for passing, language in enumerate(["de", "fr-CA", "pt-BR", "pt-PT"]):
        found = warned(glossary, "Open the file.", words, tgt_language=language)
        assert found == [row != passing for row in range(4)]
    for language, message in [("", "--tgt_language"), ("pt", "pt-BR, pt-PT;"), ("it", "no target")]:
        with pytest.raises(QEError, match=message):
            warned(glossary, tgt_language=language)


def test_two_languages_work_in_both_directions(read):
    assert warned(read("en,de\nfile,Datei\n"), "Dateien", ["Files", "Acts"]) == [False, True]
    false_friend = read("en,de\nchild,Kind\n")
    assert warned(false_friend, "Thank you, that is kind.", ["Danke, das ist nett."]) == [False]


def test_it_says_how_it_read_the_table(read, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("qe_tf"), "propagate", True)
    with caplog.at_level(logging.INFO, "qe_tf"):
        read("source,target,owner,dnt\nfile,Datei,Ann,\nAcme,,Bo,x\nopen,,Cy,\n")
    assert caplog.messages[0].endswith(
        "source 'source', target 'target'. Not read: 'owner'. Terms: 2; marked to be kept: 1; "
        "left out for want of a translation: 1."
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("source,target\n", "has no terms"),
        ("a,b,c\nfile,Datei,Akte\n", "head its columns"),
        ("source,Begriff,Anmerkung\nfile,Datei,neu\n", "head its columns"),
        ("target,notes\nDatei,new\n", "head its columns"),
        ("source,target,dnt\nfile,Datei,maybe\n", "line 2.*yes or no"),
        ("source,target,language\nfile,Datei,Elvish\n", "line 2.*not a known language"),
    ],
)
def test_a_doubtful_table_is_refused(read, text, message):
    with pytest.raises(QEError, match=message):
        read(text)
