"""A segment's HTML, as an HTML parser reads it back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from qe_tf.core.segments import InlineTag
from qe_tf.outputs.review.marked_text import Level, Mark, render

# An HTML parser replaces NUL and CR, and libxml2's drops other control characters.
_PIECES = [*"ab <>&\"'\n\t神\ufa19e\u0301😀ب", "<b>", "</b>", "{0}", "%s", "&amp;", "</noscript>"]


def parsed(*arguments):
    return html.fragment_fromstring(f"<p>{render(*arguments)}</p>")


def marked(text, *marks):
    return [(mark.text, mark.get("class")) for mark in parsed(text, marks).iter("mark")]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES)).map("".join), st.data())
def test_the_text_is_unchanged_whatever_is_marked(text, data):
    offset = st.integers(0, len(text))
    marks = data.draw(st.lists(st.tuples(offset, offset, st.sampled_from(Level)), max_size=4))
    tags = [InlineTag(at, "single", '"><i>') for at in data.draw(st.lists(offset, max_size=3))]
    element = parsed(text, [Mark(*mark) for mark in marks], tags)
    assert element.text_content() == text
    assert {inner.tag for inner in element.iterdescendants()} <= {"mark", "code", "span"}
    assert len(element.find_class("tag")) == len(tags)


def test_a_finding_shows_over_a_suspect_word():
    marks = Mark(3, 7, Level.FOUND), Mark(0, 5, Level.SUSPECT)
    assert marked("one two", *marks) == [("one", "suspect"), (" two", "found")]


@pytest.mark.parametrize("whole", ["e\u0301", "👨\u200d👩\u200d👧", "🇷🇴", "น้ำ"])
def test_a_mark_takes_in_a_whole_letter_or_emoji(whole):
    assert marked(f"a {whole} b", Mark(3, 4, Level.LIKELY)) == [(whole, "likely")]


def test_code_is_set_apart():
    element = parsed('<a href="https://example.com/a">{0}</a>&amp; a < b')
    expected = ['<a href="https://example.com/a">', "{0}", "</a>", "&amp;"]
    assert [code.text for code in element.iter("code")] == expected


def test_an_exports_tags_stand_where_they_were():
    link = '<a href="https://example.com/">'
    tags = [InlineTag(4, "open", link), InlineTag(7, "close", link)]
    element = parsed("See {0}.", [Mark(7, 7, Level.FOUND)], tags)
    opening, code, closing = element
    assert (element.text, code.text, closing.tail) == ("See ", "{0}", ".")
    assert (opening.get("aria-label"), opening.get("title")) == ("opening tag a", link)
    assert ["found" in tag.classes for tag in (opening, closing)] == [False, True]


def test_characters_that_would_not_show_are_named():
    labels = parsed("a\x0bb\u202ec").xpath("//@data-label")
    assert labels == ["U+000B", "U+202E"]
