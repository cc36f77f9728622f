"""Keep what signals sarcasm, and even out what only tells one source of text from another."""

import html
import re
import unicodedata
from typing import NamedTuple

from deadpan.text.rules import Rule, Span, rewrite, rewrite_with_origins
from deadpan.text.tags import REMOVE_TAGS

USER = "@user"
LINK = "http"

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛′´", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("‐‑‒–—―", "-")
    # Invisible marks, emoji style selectors and skin tones.
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff🏻🏼🏽🏾🏿", "")
)


def _unescape(match: re.Match[str]) -> str:
    return html.unescape("&" + match[1])


def _plain_form(match: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", match[0].translate(_TYPOGRAPHY))
    # One Arabic ligature expands to 18 letters; such characters stay, so that a text's length stays bounded.
    return plain if len(plain) <= 3 * len(match[0]) else match[0]


def _tighten_quotes(match: re.Match[str]) -> str:
    return f'"{match[1].strip()}"' if match[1][0] == match[1][-1] == " " else match[0]


def _forum_emoticon(match: re.Match[str]) -> str:
    return "🙄" if match[1].lower() == "rolleyes" else " "


_JOINED_AT_SIGN = re.compile(r"@(?<=[\w.+-]@)")


def _may_name_more_than_handles(text: str) -> bool:
    """By an email address, a Reddit name or a placeholder."""
    return "u/" in text or "[N" in text or _JOINED_AT_SIGN.search(text) is not None


_DECODE = (
    Rule(re.compile(r"&(?:amp;){0,3}(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]{2,8};)"), _unescape, lambda t: "&" in t),
    Rule(re.compile(r"</?(?:br|p|div) ?/?>", re.IGNORECASE), "\n", lambda t: "<" in t),
    Rule(re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]"), " ", lambda t: not t.isprintable()),
    Rule(re.compile(r".[\u0300-\u036f]{1,4}|[^\x00-\x7f]"), _plain_form, lambda t: not t.isascii()),
    Rule(
        re.compile(r"(?:https?://|\bwww\.)(?:[^\s<>\"]*[^\s<>\".,!?)\]])?|<url>", re.IGNORECASE),
        LINK,
        lambda t: "://" in t or "w." in t or "W." in t or "<" in t,
    ),
)
_EVEN_OUT = (
    # Most names are handles. This rule finds them ten times as fast as the next, because it starts with a literal.
    Rule(re.compile(r"@(?<![\w@.+-]@)\w+"), USER, lambda t: "@" in t),
    Rule(
        re.compile(r"(?<![\w@])@\w+|(?<![\w/])/?u/[\w-]+|\[NAME\]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
        USER,
        _may_name_more_than_handles,
    ),
    Rule(re.compile(r"emoticonx([a-z]+)", re.IGNORECASE), _forum_emoticon, lambda t: "emoticonx" in t.lower()),
    Rule(re.compile(r"\s{2,}|[^\S ]"), " ", lambda t: "  " in t or not t.isprintable()),
    # Whom a reply addresses says nothing of its tone.
    Rule(re.compile(rf"\A ?(?:RT |\. ?)?(?:{USER}\b ?:? ?)+"), "", lambda t: USER in t),
    Rule(re.compile(rf"(?<={USER})(?: {USER}\b)+"), "", lambda t: USER in t),
    Rule(re.compile(r"(?<=\w) ' (?=(?:s|t|m|d|ll|re|ve|all)\b)", re.IGNORECASE), "'", lambda t: " ' " in t),
    Rule(re.compile(r'"([^"]+)"'), _tighten_quotes, lambda t: '" ' in t),
    # Emoticons such as " :)" keep their space.
    Rule(
        re.compile(r" (?=[.,!?;:%)]+(?<![:;]\))(?: |\"|\Z)|n't\b|'(?:s|m|d|ll|re|ve)\b)|(?<=\() "),
        "",
        re.compile(r" (?:[.,!?;:%)']|n't)|\( ").search,
    ),
    Rule(re.compile(r"\A | \Z"), "", lambda t: t[:1] == " " or t[-1:] == " "),
)
RULES = (*_DECODE, REMOVE_TAGS, *_EVEN_OUT)

# Any handles that open a reply, then only characters that no rule looks for.
_PLAIN_CHARACTERS = re.compile(r"(?:@[a-zA-Z0-9_]+ )*([a-zA-Z0-9 .,!?;:%)'*$^+=~_>-]++)")
_ODD_SPACE = re.compile(r" (?:[ .,!?;:%)']|n't|\Z)")


def _plain_rest(text: str) -> str | None:
    """The text less its opening handles, if the rules would change nothing else. Far quicker than asking each."""
    match = _PLAIN_CHARACTERS.fullmatch(text)
    if not match or _ODD_SPACE.search(" " + match[1]):
        return None
    lowered = text.lower()
    return None if "www." in lowered or "emoticonx" in lowered else match[1]


class Normalised(NamedTuple):
    text: str
    tagged: bool  # whether a label tag such as #sarcasm was taken out


def normalise(text: str) -> Normalised:
    if rest := _plain_rest(text):
        return Normalised(rest, False)
    decoded = rewrite(text, _DECODE)
    untagged = rewrite(decoded, (REMOVE_TAGS,))
    return Normalised(rewrite(untagged, _EVEN_OUT), untagged != decoded)


def normalise_with_origins(text: str) -> tuple[str, list[Span]]:
    """The normalised text, and for each of its characters the span of `text` that it came from."""
    return rewrite_with_origins(text, RULES)


def tag_spans(text: str) -> list[Span]:
    """Where the label tags stand in the text as it was given."""
    decoded, origins = rewrite_with_origins(text, _DECODE)
    tags = REMOVE_TAGS.pattern.finditer(decoded)
    return [(origins[tag.end() - len(tag[0].lstrip())][0], origins[tag.end() - 1][1]) for tag in tags]
