import pytest
from PySide6.QtSvg import QSvgRenderer

from nerdiag.reports.charts import render_png, render_svg
from tests.reports.sample import CHARTS


@pytest.mark.parametrize("chart", CHARTS, ids=lambda chart: type(chart).__name__)
def test_qt_finds_every_mark(qapp, chart):
    renderer = QSvgRenderer(render_svg(chart, dark=True, width=600).encode())
    assert renderer.defaultSize().width() == 600
    assert chart.marks()
    for mark in chart.marks():
        assert renderer.viewBoxF().contains(renderer.boundsOnElement(mark))


def test_labels_stay_text_and_reruns_are_identical():
    assert "Quorvan $x$ &lt;b&gt;" in render_svg(CHARTS[0])
    assert render_svg(CHARTS[0]) == render_svg(CHARTS[0])
    assert render_png(CHARTS[0]).startswith(b"\x89PNG")
