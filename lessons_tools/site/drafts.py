"""Formulas as MathML, which a browser shows at once. MathJax later sets them from their TeX."""

import re
from html import escape, unescape

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)
# Tags and code are matched too, so that no dollar inside them is taken for a formula's.
_PIECE = re.compile(
    r"<(script|style|pre|code|textarea)\b.*?</\1>|<[^>]*>|\\\$"
    r"|(?P<fence>\$\$?)(?P<tex>(?:\\.|[^<$\\])+)(?P=fence)",
    re.DOTALL,
)


def with_drafts(html: str) -> Markup:
    return Markup(_PIECE.sub(_draft, html))


def _draft(found: re.Match[str]) -> str:
    if not found["tex"]:
        return found[0]
    try:
        math = _CONVERTER.convert_with_local_state(
            unescape(found["tex"]), displaystyle=found["fence"] == "$$"
        )
    except LatexError:  # MathJax knows more commands
        return found[0]
    return f'<span class="draft" data-tex="{escape(unescape(found[0]))}">{math}</span>'
