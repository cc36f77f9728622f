"""Telling a message's own words from the earlier messages and the signature that come with it."""

import re

_MAX_LINE = 300  # no header or sign-off is longer, and the bound keeps the patterns quick
_SIGNATURE_LINES = 8
_SIGNATURE_WORDS = 7

_QUOTED = re.compile(r"(?:>|&gt;)(?![.:_;=]\S|\d)")  # but not a face such as >:( or an amount such as >5
# A date, time or address tells a mail program's line from a sentence about what somebody wrote.
_ATTRIBUTION = re.compile(r"(?=.*(?:\d{4}|\d:\d\d|\d/\d|@))(?:-+ ?)?(?:On .+|.+>) wrote ?:?(?: ?-+)?")
_DIVIDER = re.compile(
    r"-+ ?(?:original|forwarded) message ?-+|begin forwarded message:|[#-]+ ?please (?:type your )?reply above.*", re.I
)
_FROM = re.compile(r"\*?From:\*? .+", re.I)
_HEADER = re.compile(r"\*?(?:Sent|Date|Subject):\*? .+", re.I)
_RULE = re.compile(r"[_-]{5,}")
_FOOTER = re.compile(r"Sent from (?:my (?:\S+ ?){1,4}|(?:Yahoo )?Mail (?:for|on) .{1,20})|Get Outlook for .{1,60}")
_SIGN_OFF = re.compile(
    r"(?:(?:best|kind|warm|many|with) ){0,2}(?:regards|wishes|thanks|thank you|cheers|best|sincerely|yours(?: \w+)?),"
    r"|(?:(?:best|kind|warm) )?regards\.?|best wishes|yours (?:sincerely|faithfully)",
    re.I,
)
_SENTENCE_END = re.compile(r"(?:[!?]|\b[a-z]+\.+)$")


def _is_signature(lines: list[str]) -> bool:
    """A name and contact details, not more of the message."""
    filled = [line for line in lines if line]
    return (
        len(filled) <= _SIGNATURE_LINES
        and all(len(line.split()) <= _SIGNATURE_WORDS for line in filled)
        and not any(" " in line and _SENTENCE_END.search(line) for line in filled)
    )


def _own_lines(lines: list[str]) -> list[str]:
    """The lines up to where an earlier message or a signature starts, with "" for those that are quoted."""
    own: list[str] = []
    attribution_until = 0
    for number, line in enumerate(lines):
        following = lines[number + 1 : number + 5]
        if _DIVIDER.fullmatch(line) or (_FROM.fullmatch(line) and any(map(_HEADER.fullmatch, following))):
            break
        if line == "--" and any(own):
            break
        wrapped = line.startswith("On ") and following and _ATTRIBUTION.fullmatch(f"{line} {following[0]}")
        if span := 1 if _ATTRIBUTION.fullmatch(line) else 2 if wrapped else 0:
            # Marked quotes may have answers between them. Unmarked ones run to the end.
            if not _QUOTED.match(next(filter(None, following[span - 1 :]), "")):
                break
            attribution_until = number + span
        dropped = number < attribution_until or _QUOTED.match(line) or _FOOTER.fullmatch(line) or _RULE.fullmatch(line)
        own.append("" if dropped else line)
    for number in [number for number, line in enumerate(own) if line][1:][-_SIGNATURE_LINES - 1 :]:
        if _SIGN_OFF.fullmatch(own[number]) and _is_signature(own[number + 1 :]):
            return own[:number]
    return own


def without_quotes(text: str) -> str:
    """Quoted replies and signatures become spaces, so that the rest keeps its offsets."""
    lines = text.splitlines(keepends=True)
    own = _own_lines([line.strip()[:_MAX_LINE] for line in lines])
    kept = "".join(line if mine else " " * len(line) for line, mine in zip(lines, own, strict=False))
    return kept.ljust(len(text))
