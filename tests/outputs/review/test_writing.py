import pytest

from qe_tf.outputs.review import writing


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("Linux نظام تشغيل حر.", "", "rtl"),
        ('<a href="x" class="big link">שלום</a>', "", "rtl"),
        ("{user} {first_name} وصل", "", "rtl"),
        ("Acme Cloud Studio Pro جاهز", "Acme Cloud Studio Pro is ready", "rtl"),
        ("سلام means peace in Arabic.", "", "ltr"),
        ("Type سلام", "اكتب سلام", "ltr"),
        ("مرحبا بكم", "مرحبا بكم", "rtl"),
        ("12 €", "", "ltr"),
    ],
)
def test_direction(text, other, expected):
    assert writing.direction(text, other) == expected


def test_a_heading_takes_the_language_of_its_job():
    texts = ["概要", "ふたを開けて、スイッチを入れてください。", "電源を切ってから掃除します。"]
    assert writing.language_codes(texts, None) == ["ja"] * 3


def test_given_languages_win_and_mixed_ones_are_told_apart():
    texts = [
        "概要",
        "ふたを開けて、スイッチを入れてください。",
        "뚜껑을 열고 스위치를 켜십시오.",
        "42",
    ]
    assert writing.language_codes(texts, ["zh_TW", "", "", ""]) == ["zh-TW", "ja", "ko", ""]
