"""Label tags: the marks with which writers declare their own sarcasm."""

import re

from deadpan.text.rules import Rule

_TAG = re.compile(
    r"""
      \#(?:sarcas(?:m|tic)(?:tweet|alert)?|irony|ironic|yeahright)\b
      # "#not" is a tag where it closes a remark, and a word in "#not ready yet".
    | (?<!\w)\#not\b(?![ \t]{1,3}[a-z0-9])
    | [(\[<{]/?(?:sarcasm|sarcastic)[)\]>}] | [(\[{]/s[)\]}]
    | (?<![\w/\\])[/\\]sarc(?:asm)?\b(?![/\\])
      # "/s" is also a unit ("5 MB /s") and a switch ("dir /s /b"), so it must close a line or follow a sentence.
    | (?<!\d)(?<!\d\ [kmg]b)(?<!\d[kmg]b)(?<!\ )\ {1,3}[/\\]s(?=[^\w/\\\n]{0,8}(?:\n|\Z))
    | (?:(?<=[.!?"')])|(?<=[.!?"')]\ )|(?<=\n)|\A)[/\\]s(?![\w/\\]|\.\w|\ /)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HINT = re.compile(r"[#/\\(\[<{](?i:s(?<!#s)|sarcas|iron|yeahright|not)")

REMOVE_TAGS = Rule(_TAG, " ", _HINT.search)
