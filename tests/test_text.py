from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deadpan.text import MAX_CHARACTERS
from deadpan.text.normalise import RULES, normalise, normalise_with_origins
from deadpan.text.passages import CONTEXT_CHARACTERS, PASSAGE_CHARACTERS, normalise_context, passages
from deadpan.text.rules import rewrite

PIECES = [
    *" \n\t.,!?'\"()@#/&;<>:’…é😀\x00\u200d\u0301",
    *[
        "word",
        "WOW",
        "s",
        "n't",
        "@bob",
        "&amp;",
        "#not",
        "/s",
        "http://a.b",
        "WWW.x",
        "<URL>",
        "<br>",
        "[NAME]",
        "u/x",
    ],
]
messy_text = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "SO great!!! Really?!",
        "sooooo good...",
        'the "expert" said',
        "love it 🙄 :)",
        "#blessed *sigh*",
        "5 km/s",
        "a .5 chance",
    ],
)
def test_signals_are_kept(text):
    assert normalise(text) == (text, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@ann @bob_2 nice one", "nice one"),
        ("ask @ann @bob or /u/cat or [NAME]", "ask @user or @user or @user"),
        ("mail a.b@example.com now", "mail @user now"),
        ("see https://example.com/a?b=1, or <URL>", "see http, or http"),
        ("fish &amp;amp; chips &lt;3 &#39;x&#x27;", "fish & chips <3 'x'"),
        ("Great , another delay ! ! !", "Great, another delay!!!"),
        ('I ’ ll say " thanks " ( twice ) .', 'I\'ll say "thanks" (twice).'),
        ('"one" and "two"', '"one" and "two"'),
        ("“Fine”… it’s\u00a0ＯＫ", '"Fine"... it\'s OK'),
        ("cafe\u0301 👍🏽", "café 👍"),
        (" a\r\n\r\nb<br />c\x00d\ud83d ", "a b c d"),
    ],
)
def test_habits_of_a_source_are_evened_out(text, expected):
    assert normalise(text).text == expected


@pytest.mark.parametrize(
    "tag",
    ["#sarcasm", "#SARCASTIC", "#irony", "#Not", "#yeahright", "/s", "\\s", "/S", "</sarcasm>", "(sarcasm)", "(/s)"],
)
@pytest.mark.parametrize("text", ["Best day ever", "Best day ever."])
def test_label_tags_are_removed_and_reported(text, tag):
    assert normalise(f"{text} {tag}") == (text, True)


@pytest.mark.parametrize(
    "text",
    [
        "#not ready yet",
        "#nothing",
        "run dir /s /b",
        "5 MB /s",
        "item/s",
        "his sarcasm hurt",
        "r/sarcasm",
        "C:\\s",
        "a /s/ b",
    ],
)
def test_lookalikes_are_not_tags(text):
    assert not normalise(text).tagged


@settings(max_examples=1000)
@given(messy_text)
def test_origins_follow_the_same_rules(text):
    normalised, origins = normalise_with_origins(text)
    assert normalised == normalise(text).text
    always = [rule._replace(applies=lambda _: True) for rule in RULES]
    assert normalised == rewrite(text, always)  # no rule's shortcut skips a text that it would change
    assert "\n" not in normalised
    assert len(origins) == len(normalised)
    assert origins == sorted(origins)
    assert all(0 <= start < end <= len(text) for start, end in origins)


def test_no_plain_looking_text_skips_a_rule():
    pieces = [*map(chr, range(128)), "n't", "WwW.", "EmoticonXsad", "sarcasm", "u", "NAME", "amp;", "br", "url"]
    shapes = ["{}{}", "a {}{}", "a{}{}b", "a{}{} b", "{}sarcasm{}", "a {} s{}", "{} a {}", "@a {}{}", "@{}{} b"]
    for shape, first, second in product(shapes, pieces, pieces):
        text = shape.format(first, second)
        assert normalise(text).text == rewrite(text, RULES), repr(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@ann @bob_2 thanks", "thanks"),
        ("ask @ann, x-@bob or @@cat", "ask @user, x-@user or @@cat"),
        ("mail ann-@bob.org or @cat.d@e.org", "mail @user or @user.d@e.org"),
        ("so [NAME]s and u/bob met @ann", "so @users and @user met @user"),
    ],
)
def test_each_kind_of_name_is_replaced_once(text, expected):
    assert normalise(text).text == expected


def test_origins_point_into_the_original():
    text = "@ann  Fish &amp; chips , LOVELY #sarcasm"
    normalised, origins = normalise_with_origins(text)
    for piece, original in [("LOVELY", "LOVELY"), ("&", "&amp;"), ("chips,", "chips ,")]:
        at = normalised.index(piece)
        assert text[origins[at][0] : origins[at + len(piece) - 1][1]] == original


@pytest.mark.parametrize("unit", ["a", " ", ".", " .", "@a ", "a.", '" ', "&", "#not ", " /s", "www.", "\n", "ﷺ"])
def test_repetitive_text_at_the_limit_stays_bounded(unit):
    text = "@ ' \" / ! ." + unit * (MAX_CHARACTERS // len(unit))
    assert sum(map(len, passages(normalise(text).text))) <= 3 * len(text)


@given(st.lists(st.sampled_from(["word ", "End. ", "x" * 150, "Why?! ", "y" * 500]), max_size=200).map("".join))
def test_passages_cover_the_text(text):
    text = normalise(text).text
    parts = passages(text)
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert all(len(part) <= PASSAGE_CHARACTERS for part in parts)
    assert len(parts) <= 1 + len(text) // 100


def test_passages_end_with_sentences():
    assert all(part.endswith("long.") for part in passages(" ".join(["This sentence is not long."] * 50)))


def test_the_end_of_a_long_context_is_kept():
    context = normalise_context("filler " * 10_000 + "the last words")
    assert context.startswith("filler ") and context.endswith("the last words")
    assert len(context) <= CONTEXT_CHARACTERS
