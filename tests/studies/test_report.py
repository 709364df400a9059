import math
from xml.etree import ElementTree

import pandas as pd
import pytest

from hinkit.studies.charts import bar_chart, box_chart, line_chart
from hinkit.studies.report import Charts, Section, Table, Text, write_report

MARKUP = '<b>"R&D"</b>'


def shapes(chart, tag):
    _ground, *marks = ElementTree.fromstring(chart)
    return [mark.attrib for mark in marks if mark.tag.endswith(tag)]


def test_text_stays_text_everywhere(tmp_path):
    frame = pd.DataFrame({MARKUP: [1.0]}, pd.Index([MARKUP], name=MARKUP))
    charts = Charts([bar_chart(MARKUP, frame), line_chart(MARKUP, frame)])
    blocks = [Text(MARKUP), Table("one", MARKUP, pd.DataFrame({MARKUP: [MARKUP]})), charts]
    page = write_report(tmp_path, MARKUP, [Section(MARKUP, blocks)]).page.read_text("utf-8")
    assert "<b>" not in page
    assert page.count("&lt;b&gt;&quot;R&amp;D&quot;&lt;/b&gt;") == 17
    assert pd.read_csv(tmp_path / "one.csv").to_dict("list") == {MARKUP: [MARKUP]}


def test_a_table_marks_its_gaps_and_its_best():
    frame = pd.DataFrame({"ours": [0.25, math.nan, 0.5], "theirs": [0.9, 0.8, math.nan]})
    html = Table("t", "T", frame, ranked=["ours"], quoted=["theirs"]).html()
    cells = list(ElementTree.fromstring(html).iter("td"))
    assert [cell.text for cell in cells] == ["0.2500", "0.9000", "not run", "0.8000", "0.5000", "–"]
    assert [cell.text for cell in cells if "best" in cell.get("class")] == ["0.5000"]


def test_bars_start_at_zero_and_a_gap_has_none():
    chart = bar_chart("T", pd.DataFrame({"a": [0.3, math.nan, 0.6]}))
    short, long, _legend = (float(bar["width"]) for bar in shapes(chart, "rect"))
    assert long == pytest.approx(2 * short, abs=0.2)
    assert "not run" in chart


def test_a_line_does_not_bridge_a_gap():
    chart = line_chart("T", pd.DataFrame({"a": [-1, 2, math.nan, 4]}))
    (line,) = (line for line in shapes(chart, "line") if line["stroke-width"] == "2")
    assert float(line["y2"]) < float(line["y1"])


@pytest.mark.parametrize("value", [0, 1, -3e-7, 2e9])
def test_equal_values_still_get_a_scale(value):
    frame = pd.DataFrame([[value] * 5])
    for chart in (bar_chart, box_chart, line_chart):
        for box in shapes(chart("T", frame), "rect"):
            assert 0 <= float(box["x"]) <= 330
            assert 0 <= float(box["y"]) <= 250
