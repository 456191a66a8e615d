"""How a page sets the tables that its cells show."""

import pandas as pd
from bs4 import BeautifulSoup

from plainscore.publish.site.outputs import _restyled_tables


def test_a_column_of_numbers_with_one_remark_is_set_as_numbers():
    table = pd.DataFrame({"slope": ["3.3", "left out", "1.9"], "item": ["anger", "panic", "2"]})
    page = BeautifulSoup(_restyled_tables(table.to_html()), "html.parser")
    assert [cell.text for cell in page.select("td.ps-words")] == ["anger", "panic", "2"]
