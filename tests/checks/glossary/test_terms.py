"""Which forms of a term count. The sentences are synthetic, and their verdicts model-labelled."""

import random
import unicodedata

import pytest

from qe_tf import Glossary, QEError, Segments
from qe_tf.checks import rules


def glossary(terms):
    return Glossary.of(terms.items())


def findings(terms, src, mt, pair="en-de"):
    src_language, _, tgt_language = pair.partition("-")
    segments = Segments([src], [mt], src_language=src_language, tgt_language=tgt_language)
    return glossary(terms).check(segments)[0]


def missed(terms, src, mt, pair="en-de"):
    return [src[s.start : s.end] for found in findings(terms, src, mt, pair) for s in found.spans]


# A language, a term, its forms, and other words that look like it.
FORMS = [
    (
        "de",
        "Konto",
        "Konten|des Kontos|Benutzerkonto|Kontenplan|KONTEN",
        "Kontakt|Kontaktlistenname|Kontor",
    ),
    ("de", "Passwort", "Passwörtern|Passwort-Manager|Administratorpasswortes", "Kennwort|Pass"),
    ("de", "Drucker", "Druckern|Netzwerkdrucker|Druckertreiber", "Druck|Druckerei|drucken"),
    ("de", "Datei", "Dateien|Protokolldateiname|Da\u00adtei", "Daten|Datum"),
    ("de", "Nutzer", "Nutzers|Nutzergruppe|Nutzerlizenztypen", "Benutzer|Nutzung"),
    ("de", "Sprache", "Sprachen|Sprachauswahl", "Gespräch"),
    ("de", "Straße", "Straßen|STRASSE", "Strafe"),
    ("de", "Webhook", "Webhooks|Testwebhook", "Web"),
    ("de", "anmelden", "Melden Sie sich bitte an|anzumelden|angemeldet", "Melden Sie sich ab"),
    ("de", "sicherer Modus", "im sicheren Modus", "Modus|sicherer Betrieb"),
    ("nl", "wachtwoord", "wachtwoorden|beheerderswachtwoord", "wachtrij"),
    ("sv", "lösenord", "lösenordet|lösenordsfältet", "lösning"),
    ("fi", "kaupunki", "kaupungin|kaupungeissa|kotikaupungissasi|kaupunkiinkin", "kauppa"),
    ("fi", "vaalit", "vaaleissa|eurovaaleista", "valinta"),
    ("pl", "wybory", "wyborów", "wyborcza"),
    ("fi", "tiedosto", "tiedostoja|tiedostostasi|tiedostonimi", "tiedote|tieto"),
    ("hu", "fájl", "fájlokat|fájljaiban", "fájdalom"),
    ("tr", "hesap", "hesabınızı|hesaplarımızdan|HESAP", "hasat"),
    ("tr", "işlem", "İşlemler|İŞLEM", "işçi"),
    ("ru", "окно", "окон|окнами", "около"),
    ("ru", "учётная запись", "учетную запись|учётных записей", "учётная ставка|запись"),
    ("ru", "вебхук", "вебхуками|вебхука", "веб"),
    ("uk", "обліковий запис", "облікового запису", "запис"),
    ("pl", "książka", "książek|książce", "księżyc"),
    ("cs", "účet", "účtu|účty", "účel"),
    ("el", "πρόγραμμα", "προγράμματος|ΠΡΟΓΡΑΜΜΑ", "πρόβλημα"),
    ("fr", "réseau local", "réseaux locaux", "réseau"),
    ("fr", "nom d'utilisateur", "noms d’utilisateur|nom de l'utilisateur", "nom de famille"),
    ("es", "puerto", "puertos", "puerta"),
    ("es", "cuenta de usuario", "cuentas del usuario", "cuenta de correo"),
    ("it", "finestra", "finestre|dell'ultima finestra", "fine"),
    ("en", "mouse", "mice|the mouse's", "moose|mousse"),
    ("en", "type A", "types A", "type B"),
    ("ar", "ملف", "الملف|وبالملفات|للملف|ملفاتك|مِلَفّ", "مجلد|ملك"),
    ("ar", "الطابعة", "طابعتك|والطابعات", "الطاولة"),
    ("ar", "كلمة المرور", "كلمات مرور|بكلمة المرور", "كلمة السر"),
    ("he", "מדפסת", "המדפסת|ולמדפסות", "מדף"),
    ("he", "מסמך", "במסמכים|מסמכיך", "מסך"),
    ("hi", "खाता", "खाते|खातों", "खेत"),
    ("hi", "खिलाड़ी", "खिलाड़ियों", "खिलौना"),
    ("ko", "사용자 계정", "사용자 계정을|사용자계정에서", "사용자 설정을"),
    ("ko", "저장하다", "저장합니다", "삭제합니다"),
    ("ja", "アカウント", "ユーザーアカウントを削除|ｱｶｳﾝﾄ", "口座を削除"),
    ("ja", "開く", "開きます|開いて", "閉じます"),
    ("zh", "打印机", "请打开打印机电源", "请打印文件"),
    ("th", "บัญชี", "ลบบัญชีของคุณ", "ลบไฟล์ของคุณ"),
]


@pytest.mark.parametrize(("language", "term", "forms", "others"), FORMS)
def test_a_translation_may_be_inflected_but_not_another_word(language, term, forms, others):
    texts = f"{forms}|{others}".split("|")
    warned = [mt for mt in texts if missed({"thing": term}, "A thing.", mt, f"en-{language}")]
    assert warned == others.split("|")


@pytest.mark.parametrize(
    ("language", "term", "src", "found"),
    [
        ("en", "policy", "Two policies apply.", ["policies"]),
        ("en", "settings", "Set the value.", []),
        ("en", "port", "Import the report.", []),
        ("en", "webhook", "Add Webhooks, then a webhook.", ["Webhooks", "webhook"]),
        ("en", "log file", "Read the log. File a claim.", []),
        ("en", "log file", "Old log-files go.", ["log-files"]),
        ("en", "IT", "Ask IT about it.", ["IT"]),
        ("en", "C++", "C and C# are not C++.", ["C++"]),
        ("en", "user", "Send {user} to https://example.com/user <user id='1'>", []),
        ("de", "Haus", "In den Häusern.", ["Häusern"]),
        ("id", "pemain", "Para pemain bermain.", ["pemain"]),
        ("de", "Oberster Rat", "Im Obersten Rat.", ["Obersten Rat"]),
        ("de", "Schuh", "Ein Handschuh.", []),
        ("ru", "учётная запись", "Удалите учетную запись.", ["учетную запись"]),
        ("ar", "ملف", "احذف الملفات", ["الملفات"]),
        ("ja", "ログ", "ブログのログを見る", ["ログ"]),
        ("zh", "打印机", "请打开打印机电源", ["打印机"]),
    ],
)
def test_a_term_is_found_in_the_source(language, term, src, found):
    assert missed({term: "Ding"}, src, "Nichts.", f"{language}-de") == found


def test_a_finding_gives_the_translations_and_the_place():
    [found] = findings({"account": "Konto; Zugang"}, "😀 Two accounts", "Zwei Rechnungen")
    assert found.check == "glossary"
    assert found.message == "The glossary translates “account” as “Konto”, “Zugang”."
    assert found.spans == (("src", 6, 14),)


@pytest.mark.parametrize("cell", ["Konto|Zugang", "Konto, Zugang", "Konto/Zugang", "Konto\nZugang"])
def test_any_allowed_translation_passes(cell):
    assert not missed({"account (noun)": cell}, "An account.", "Ein Zugang.")
    assert missed({"account (noun)": cell}, "An account.", "Ein Profil.")


def test_a_mark_that_the_source_has_separates_nothing():
    assert missed({"I/O": "E/A"}, "Slow I/O", "Langsame A")


def test_only_the_longest_of_nested_terms_is_asked_for():
    terms = {"disk": "Datenträger", "hard disk": "Festplatte"}
    assert not missed(terms, "Two hard disks.", "Zwei Festplatten.")
    assert missed(terms, "A hard disk and a disk.", "Eine Festplatte und eine CD.") == ["disk"]


def test_part_of_another_term_is_no_translation():
    terms = {"file": "文件", "folder": "文件夹", "file name": "文件名"}
    assert missed(terms, "Open the file.", "打开文件夹。", "en-zh") == ["file"]
    assert not missed(terms, "The name of the file.", "文件名。", "en-zh")


def test_the_term_that_is_written_wins_over_one_that_it_inflects():
    terms = {"window": "Fenster", "Windows": "", "glass": "Glas", "glasses": "Brille"}
    assert not missed(terms, "Clean windows and glasses.", "Fenster und Brille putzen.")
    assert missed(terms, "Start Windows.", "Fenster starten.") == ["Windows"]


@pytest.mark.parametrize(
    ("language", "name", "kept", "changed"),
    [
        ("de", "Word", "Die Word-Datei", "Das Wort"),
        ("de", "Smart Sync", "Mit Smart-Sync", "Mit Smart und Sync"),
        ("de", "iPhone", "Des iPhones", "Das Iphone"),
        ("fi", "Photoshop", "Photoshopissa", "Kuvakaupassa"),
        ("cs", "Google", "Na Googlu", "Na Gúglu"),
        ("ru", "Docker", "В Docker", "В Докере"),
        ("ar", "Docker", "وDocker", "ودوكر"),
        ("ja", "Docker", "Ｄｏｃｋｅｒを起動", "ドッカーを起動"),
    ],
)
def test_a_name_must_stay(language, name, kept, changed):
    assert not findings({name: ""}, f"Use {name}® now.", kept, f"en-{language}")
    [found] = findings({name: name}, f"Use {name} now.", changed, f"en-{language}")
    assert found.message == f"The glossary says to keep “{name}” as it is."


def test_a_word_that_both_languages_have_may_lose_its_capital():
    assert not missed({"Page": "Page"}, "Page not found.", "La page est introuvable.", "en-fr")


def test_a_name_is_not_the_ordinary_word():
    assert not missed({"Word": ""}, "Count the words in a word list.", "Zähle die Wörter.")


def test_decomposed_accents_match_and_keep_their_offsets():
    src = unicodedata.normalize("NFD", "Öffne Türen")
    assert missed({"Tür": "door"}, src, "Open gates", "de-en") == [src[7:]]
    assert not missed({"door": "Tür"}, "Open doors", src)


def test_languages_are_identified_if_not_given():
    terms = {"house": "Haus", "file": "Datei"}
    src, mt = "The houses and the files are here.", "Die Häuser und die Daten sind hier."
    assert missed(terms, src, mt, "") == ["files"]


def test_a_locked_or_empty_segment_is_not_checked():
    segments = Segments(["A file."] * 3, ["Akte.", "", "Akte."], locked=[True, False, False])
    found = rules.check(segments, glossary({"file": "Datei"}))
    assert [[f.check for f in row] for row in found] == [["locked"], ["empty"], ["glossary"]]


def test_a_glossary_needs_the_source():
    with pytest.raises(QEError, match="source"):
        rules.check(Segments(mt=["Akte."]), glossary({"file": "Datei"}))


def test_a_translation_as_the_glossary_writes_it_always_passes():
    generator = random.Random(0)
    for _ in range(300):
        term = "".join(generator.choices("aAbeßİı1 -+.'éяالة文るー가ก", k=generator.randint(1, 9)))
        term = term.strip() or "a"
        language = generator.choice(["de", "ar", "ja", "tr", "ko"])
        assert not findings({"thing": term}, "A thing.", f"« {term} »", f"en-{language}"), term
