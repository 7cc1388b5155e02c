"""What a protected span looks like, in RE2's syntax."""

from rbm_tf.text import english

# Scripts that put spaces between words. `\pL` would take a Chinese sentence for one word.
_LETTERS = r"A-Za-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{1FFF}"
_LETTER, _ALPHANUMERIC = f"[{_LETTERS}]", f"[{_LETTERS}0-9]"


def _nested(opening: str, closing: str, depth: int) -> str:
    inner = f"|{_nested(opening, closing, depth - 1)}" if depth > 1 else ""
    return f"{opening}(?:[^{opening}{closing}]{inner})*{closing}"


_BRACES, _BRACKETS = _nested(r"\{", r"\}", 6), _nested(r"\[", r"\]", 3)
_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?"""
_OPENING_TAG, _CLOSING_TAG = rf"<\w[\w:.-]*{_ATTRIBUTES}/?>", r"</[\w:.-]*>"
# What follows the brackets of a Markdown link, or of an entity as Rasa marks it.
_TARGET = "|".join([_nested(r"\(", r"\)", 2), _BRACES, _BRACKETS])

# No sentence ends inside one of these.
UNBROKEN = "|".join(
    [
        r"(?s:```.*?```|``.*?``)|`[^`]+`",
        rf"(?s:<!--.*?-->|<%.*?%>|<\?.*?\?>)|{_OPENING_TAG}|{_CLOSING_TAG}|<[^\s<>]+>",
        _BRACES,  # {x}, {{x}}, {% if x %}, and ICU's messages
        rf"!?{_BRACKETS}(?:{_TARGET})?",
    ]
)
_PRINTF = r"%(?:\([^()\s]*\)|\d+\$|<\w+>)?[-+#0]?\d*(?:\.\d+)?[lh]*[A-Za-z@]"
_PHONE = r"\+?\d{0,3}(?:\(\d{1,5}\)[ .-]?|\d{1,5}[ .-]){2,}\d{2,}|\+\d{6,}"
_HOUR = english.pattern(["one", *english.NUMBER_WORDS])
# A generator takes "am" for a verb.
TIME = rf"\b(?i:(?:(?:{_HOUR})[ -])+|\d+(?:[:.]\d+)? ?)(?i:[ap]\.m\.|[ap]m\b|o['’]clock\b)"
_MARKUP = "|".join(
    [
        rf"(?:{_OPENING_TAG})+[^<>]*(?:{_CLOSING_TAG})+",
        UNBROKEN,
        r"\*+[^\s*](?:[^*]*[^\s*])?\*+|\b_+[^\s_](?:[^_]*[^\s_])?_+\b|~~[^~]+~~",
        rf"%\w+%|{_PRINTF}|%\d|%{_BRACES}|\$\w*\([^()]*\)|\$[A-Za-z_]\w*|\B:[A-Za-z_]\w*:?",
        r"&#?\w+;|\\[^\s]",
        r"""(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?')\]]|\w@[\w-]+\.\w""",
        r"\B--?[A-Za-z]",  # a command's option
        _PHONE,
        TIME,
        r"\b(?i:zx)\d",  # it would be taken for a stand-in
    ]
)
_TOUCHING = rf"[{_LETTERS}\w@/.:=#$+-]*"
# The generator reads a stand-in for these. Each takes with it what it was typed together with.
HIDDEN = rf"(?:{_TOUCHING}(?:{_MARKUP}))+(?:{_TOUCHING}[{_LETTERS}\w])?"

_CAPITALISED = rf"\p{{Lu}}{_ALPHANUMERIC}+(?:[-&]{_ALPHANUMERIC}+)*"
NAME = rf"\b{_CAPITALISED}(?: (?:(?:of|of the|&|de|la|da|van|von|bin) )?{_CAPITALISED})+"
_PLAIN = r"""[^\[\]{}()<>*`%$_\\"“”]+"""
# The generator reads these as they are.
SHOWN = "|".join(
    [
        rf"\b(?i:{english.pattern(english.ABBREVIATIONS)})\. {_ALPHANUMERIC}+(?: {_CAPITALISED})*",
        NAME,
        rf"{_ALPHANUMERIC}+(?:[-‐‑]{_ALPHANUMERIC}+)+",
        rf'\({_PLAIN}\)|\B"{_PLAIN}"\B|“{_PLAIN}”',
    ]
)
# It has its capital from its place, so it is no part of a name that follows.
FIRST_WORD = rf"^\W*(?:{english.pattern(x.title() for x in english.SENTENCE_OPENERS)}) "

# Markup around plain words, in three groups. The generator reads the words alone.
WRAPPED = (
    rf"^((?:{_OPENING_TAG}|[*_~]|\[(?:[\w -]+: *)?)+)"
    rf"({_ALPHANUMERIC}(?:[{_LETTERS}0-9 '’,&-]*{_ALPHANUMERIC})?)"
    rf"((?:{_CLOSING_TAG}|[*_~]|\](?:{_TARGET})?)+)$"
)
# These look wrapped, but hold a name and not words: [city], __init__.
SLOT = r"\[+[^:\]]*\]+|__\w+__"
# Placeholders that are filled by position, and halves of what opens and closes.
ORDERED = r"(?s).*(?:%[^({<\d]|%\d+[^$\d]|\{[:!}%]|\{\{\s*(?:[#/^]|else)|<).*"

_BLOCK_TAG = (
    r"</?(?i:p|div|li|[ou]l|h[1-6]|t[dhr]|table|thead|tbody|br|hr|blockquote|d[dtl]|title|body"
    rf"|html|section|label|option|button|figcaption|summary){_ATTRIBUTES}/?>"
)
_LIST_MARKER = r"(?:[-*+•‣◦–—]|\d{1,3}(?:\.\d+)*[.)]|\(?[a-z]\)|\(\d+\)|#{1,6}|\[[ xX]\])\s"
LAYOUT_BEFORE = rf"(?:\s|>|{_LIST_MARKER}|{_BLOCK_TAG})*"
LAYOUT_AFTER = rf"(?:\s|{_BLOCK_TAG})*"
BLOCK_END = r"</(?i:p|div|li|h[1-6]|t[dh]|blockquote|d[dt]|title)>|<(?i:br) ?/?>"
# These may be put around a whole sentence.
WRAPPER = rf"""[*_~"“”()]|</?(?i:a|b|i|u|em|strong|span|small|mark|font|\d+){_ATTRIBUTES}>"""
