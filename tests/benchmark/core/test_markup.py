from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.core import markup


@settings(max_examples=1000)
@given(st.text("ab1 _*`~\\&<>[]()#|-.!\"'\n\t\xa0é:/=+", max_size=12))
def test_the_shortcut_for_plain_text_gives_what_the_parser_would(tail):
    text = f"a{tail}"
    assert markup.to_html(text) == markup.to_html(f"{text}\n")  # a line break rules it out


def test_only_a_researchers_text_keeps_its_links_and_only_safe_ones():
    text = "[site](https://example.org) [bad](javascript:alert(1)) <b onclick=x>"
    assert "<a" not in markup.to_html(text)
    assert markup.to_html(text, links=True).count("<a ") == 1
    assert "&lt;b onclick" in markup.to_html(text, links=True)
