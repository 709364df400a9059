"""The recipes for sequence files."""

import pytest

from hinkit import Hinkit
from hinkit.errors import InputError


@pytest.mark.parametrize(("recipe", "stem"), [("beauty", "Beauty"), ("lastfm", "LastFM")])
def test_a_position_is_a_time(tmp_path, recipe, stem):
    (tmp_path / f"{stem}.txt").write_text("1 3 1 2\r\n\r\n2 2 3\r\n")
    attributes = tmp_path / f"{stem}_item2attributes.json"
    attributes.write_text('{"1": [7, 8, 7], "2": [8], "3": []}')
    kit = Hinkit(tmp_path / "workspace")
    kit.load(f"s3rec-{recipe}", folder=tmp_path)
    events = kit.network.interactions
    assert events.time.tolist() == [2, 3, 1, 1, 2]
    assert not events.has_dates
    assert [len(edges) for edges in kit.network.edges.values()] == [5, 3][: 1 + (stem == "Beauty")]

    attributes.write_text("[")
    with pytest.raises(InputError, match="damaged"):
        kit.load(f"s3rec-{recipe}", folder=tmp_path)
