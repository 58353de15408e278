import re
from pathlib import Path

from flowbot.authoring.reference import pages, write_pages
from tests.support.declarations import KINDS

REFERENCE = Path(__file__).parents[2] / "docs" / "reference"


def test_the_pages_are_those_of_the_declarations():
    written = {file.name: file.read_text(encoding="utf-8") for file in REFERENCE.iterdir()}
    assert written == pages(), "run `make docs`"


def test_the_index_leads_to_every_page():
    made = pages()
    linked = set(re.findall(r"\]\(([\w-]+\.md)\)", made.pop("README.md")))
    assert linked == made.keys()
    assert len(made) == len(KINDS) + 2


def test_a_row_gives_type_limits_default_and_meaning():
    row = "| `limit` | whole number (from 1 up to 1,000) | `100` | The most notes to give. |"
    assert row in pages()["chat-listNotes.md"]


def test_only_its_own_stale_pages_are_removed(tmp_path):
    (tmp_path / "gone.md").write_text(pages()["notify.md"], encoding="utf-8")
    (tmp_path / "mine.md").write_text("# Mine")
    write_pages(tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {*pages(), "mine.md"}
