from xml.etree.ElementTree import fromstring

import pytest
from nbformat.v4 import new_markdown_cell

from lessons_tools.site.drafts import with_drafts
from lessons_tools.site.prose import Prose
from tests.copies.students import HOMEWORK
from tests.servers import TINY_COURSE


def test_a_draft_keeps_its_source_and_its_words_stay_text():
    draft = fromstring(with_drafts(r"$a &lt; \text{&lt;b&gt;&quot;}$"))
    assert draft.get("data-tex") == r'$a < \text{<b>"}$'
    assert "".join(draft.itertext()) == "a<<b>”"


@pytest.mark.parametrize(
    "html",
    [
        "<code>$a$</code>",
        "<script>`${a} > ${b}`</script>",
        '<a title="$a$">b</a>',
        r"\$5 and \$6",
        "<td>$5</td><td>$6</td>",
        r"$\left( a^$",
    ],
)
def test_what_is_no_formula_gets_no_draft(html):
    assert with_drafts(html) == html


@pytest.mark.parametrize("site", ["/site", "site"])
def test_an_assignment_links_to_its_download_once_it_is_set(site):
    cell = new_markdown_cell(f"[Now]({HOMEWORK}) and [later](assignments/unset.ipynb)")
    html = Prose(TINY_COURSE, {}, f"{site}/files/").html(cell)
    assert f'<a href="{site}/downloads/index.html#{HOMEWORK}">Now</a>' in html
    assert html.count("<a ") == 1
