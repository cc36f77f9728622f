import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentences import FOREIGN, PLAIN, SARCASM, TEXTS
from table_files import write

import deadpan
from deadpan.insight.language import is_foreign
from deadpan.text.quotes import without_quotes


@pytest.mark.parametrize(
    "message",
    [
        "> old\nFirst.\n>> older\nSecond.",
        "First.\r\nSecond.\r\n\r\nOn Mon, 3 Jun 2024 at 10:02, Shop <help@shop.example> wrote:\r\nold",
        "First.\nOn Mon, 3 Jun 2024 at 10:02, Shop <help@shop.example>\nwrote:\n\n> old\nSecond.",
        "First.\nSecond.\n-----Original Message-----\nold",
        "First.\nSecond.\n________________\nFrom: Shop\nSent: Monday\nTo: me\n\nold",
        "First.\nSecond.\n-- \nA witty motto.",
        "First.\nSecond.\n\nKind regards,\nA. Buyer\nExample Ltd.\n+44 000 000\n\nSent from my phone",
        "First.\n&gt; old\nSecond.\nThanks,\nBuyer",
    ],
)
def test_quotes_and_signatures_go(message):
    assert without_quotes(message).split() == ["First.", "Second."]


@pytest.mark.parametrize(
    "message",
    [
        "It broke.\nThanks,\nthat really made my day.",
        "Thanks,\nBuyer",
        "It broke.\nThanks for nothing",
        "On the form I wrote:\nplease call first",
        ">:( late again\n>5 days now",
        "From: the shop in town\nit took a week",
        "Sent from my old address, and it still hasn't come after three weeks",
    ],
)
def test_the_writers_own_words_stay(message):
    assert without_quotes(message) == message


@given(st.lists(st.sampled_from(["a", "> b", "--", "Regards,", "On 2024 c wrote:", "", "é"])), st.sampled_from("\n\r"))
def test_what_stays_keeps_its_offsets(lines, line_end):
    text = line_end.join(lines)
    assert all(after in (before, " ") for before, after in zip(text, without_quotes(text), strict=True))


def test_a_ticket_is_not_flagged_for_what_it_quotes(run, tmp_path):
    tickets = [f"> {SARCASM} /s\n{PLAIN}", f"> {PLAIN}\n{SARCASM}", f"> {SARCASM}"]
    path = write(tmp_path / "in.csv", [["text"], *zip(tickets)])
    assert run("predict", path).rows[0]["sarcasm_flag"] == "true"
    rows = run("predict", path, "--strip-quotes").rows
    assert [(row["text"], row["sarcasm_flag"]) for row in rows] == list(
        zip(tickets, ["false", "true", ""], strict=True)
    )
    [prediction] = deadpan.load().predict(tickets[1:2], explain=True, strip_quotes=True)
    assert prediction.spans[0].start >= tickets[1].index(SARCASM)


def test_languages():
    assert [text for text in FOREIGN if not is_foreign(text)] == []
    english = [
        *TEXTS,
        "ok",
        "lol",
        "🙄",
        "12345",
        "Fast delivery",
        "Crème brûlée was very tasty",
        "@ann https://a.example/de",
    ]
    assert list(filter(is_foreign, english)) == []


def test_a_file_in_another_language_gets_a_warning(run, tmp_path):
    mixed = write(tmp_path / "in.csv", [["text"], *zip(TEXTS[: len(FOREIGN)] + FOREIGN)])
    assert "about 50% of the texts are not English" in run("predict", mixed).err
    assert "English" not in run("predict", write(mixed, [["text"], *zip(TEXTS)])).err
