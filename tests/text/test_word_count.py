import unicodedata

import pytest

from qe_tf import Segments
from qe_tf.text import word_count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        # GMX-V's own examples, and one of Unicode's annex 29.
        ("This sentence has a word count of 9 words.", 9),
        ("This sentence/text unit has a word count of 11 words.", 11),
        ("The quick (“brown”) fox can’t jump 32.3 feet, right?", 9),
        ("A well-known fact , tokenised .", 4),
        ("A well-known <b>fact</b>, 2.5 times.", 5),
        ("1,250.50 € – 20 %", 2),
        ('Press <a href="x y">Save</a>&nbsp;&amp; close<br/>it', 4),
        ("if a < b and c > d", 6),
        ("Silben\u00adtrennung", 1),
        ("हिन्दी भाषा", 2),
        ("می\u200cخواهم بروم", 2),
        ("한국어 단어 세기", 3),
        ("你好，世界。", 4),
        ("USBケーブルを2本", 8),
        (unicodedata.normalize("NFD", "がっこう"), 4),
        ("ภาษาไทย", 7),
        ("• … 🙂", 0),
        ("", 0),
    ],
)
def test_count(text, words):
    assert word_count.count(text) == words


def test_a_segment_counts_by_its_source_or_else_its_translation():
    assert word_count.of_segments(Segments(src=["a b"], mt=["c"])).tolist() == [2]
    assert word_count.of_segments(Segments(mt=["c"])).tolist() == [1]
    assert word_count.of_segments(Segments(features=[[1.0]])).tolist() == [0]
