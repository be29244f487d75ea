"""report.html of tumour runs."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pytest
from conftest import Run, Tela
from pages import assert_stands_alone, colour_of, headlines_of, lay_out, page_of, pixels_of, text_of

pytestmark = pytest.mark.sanitized

STARVED = """model: tumour
duration: 20 h
time_step: 1 h
initial: {cells: 3000}
medium: {oxygen: 20 mmHg, glucose: 0.8 mM}
probes: {core: [0 um, 0 um, 0 um]}
output: {fields: never, checkpoint: 10 h}
"""
MEDIUM = 0x12151D


@pytest.fixture(scope="module")
def run(program: Path, tmp_path_factory: pytest.TempPathFactory, device: str) -> Run:
    return Tela(program, tmp_path_factory.mktemp("report")).run(STARVED, device=device)


def section_of(page: Element, title: str) -> Element:
    (section,) = (part for part in page.iter("section") if text_of(part[0]) == title)
    return section


def test_it_agrees_with_the_rest_of_the_folder(run: Run) -> None:
    page, results = page_of(run), run.summary["results"]
    assert_stands_alone(page)
    header = text_of(page.find(".//header"))
    assert "20 mmHg of oxygen and 0.8 mM of glucose" in header and "42 to 52 %" in header
    assert "died" not in header and page.find(".//div[@class='still']/img") is not None
    headlines = headlines_of(page)
    assert headlines["Diameter"] == f"{results['diameter_um']:.0f} µm"
    assert "unknown" not in headlines.values()


def test_every_chart_finds_its_columns(run: Run) -> None:
    curves = [len(svg.findall("polyline")) for svg in page_of(run).iter("svg")]
    assert curves == [2] + [1] * 6 + [3, 1, 3] + [3, 3, 1] + [2, 2, 1, 1] + [1] * 8


def test_the_cut_fits_the_ball_and_has_a_dead_core(run: Run, tmp_path: Path) -> None:
    page = page_of(run)
    for moment in "Start", "20 h":
        cut = pixels_of(page, f"Cells: {moment}", tmp_path)
        rows = np.flatnonzero((cut != MEDIUM).any(axis=1))
        assert 0 < rows[0] < 40 and 300 < rows[-1] < 339
    dead = cut == colour_of(page, "dead")
    assert dead[140:200, 140:200].mean() > 0.5 > 5 * dead[:40].mean()


def test_the_scale_of_ph_spans_what_the_cells_have(run: Run) -> None:
    (view,) = (each for each in page_of(run).iter("div") if each.findtext("h3") == "pH")
    ticks = [float(text_of(tick)) for tick in view.iterfind("div[@class='scale']/div/p/span")]
    assert len(ticks) >= 3 and run.series["min_ph"].min() - 0.1 <= ticks[0] < ticks[-1] <= 7.4


def test_profiles_run_from_the_core_to_the_rim(run: Run) -> None:
    def curve(svg: Element, which: int) -> tuple[float, ...]:
        """Downwards, in pixels."""
        points = svg.findall("polyline")[which].attrib["points"].split()
        return tuple(float(point.split(",")[1]) for point in points)

    cells, _, oxygen, *_ = section_of(page_of(run), "From the core to the rim").iter("svg")
    assert curve(cells, 1)[0] < 50 and curve(cells, 1)[-1] > 110  # from most dead to few
    assert (np.diff(curve(oxygen, 0)) <= 0.2).all() and curve(oxygen, 0)[-1] < 40


def test_a_resumed_run_keeps_its_pictures_and_their_scales(tela: Tela, run: Run) -> None:
    def captions(of: Run) -> list[str]:
        cut = section_of(page_of(of), "A cut through the centre")
        return [text_of(one) + one[1].attrib["style"] for one in cut.iter("figcaption")]

    resumed = tela.resume(run.folder, "duration=22 h", branch=True)
    assert captions(resumed)[:5] == captions(run)[:5]


def test_it_says_when_every_cell_has_died(tela: Tela) -> None:
    deadly = "{model: tumour, duration: 2 d, death: {baseline: 50 /d, shrink: 5 /d}}"
    for cells, words in (1, "before it could divide"), (20, "Every cell had died by day 0."):
        page = page_of(tela.run(deadly, f"initial.cells={cells}"))
        assert_stands_alone(page)
        assert words in text_of(page.find(".//header"))


def test_a_drug_gets_its_pictures_and_curves(tela: Tela) -> None:
    dose = "events=[{at: 1 h, set: {medium.drug: 1 uM}}]"
    page = page_of(tela.run("{model: tumour, duration: 2 h, initial: {cells: 200}}", dose))
    for title in "A cut through the centre", "From the core to the rim", "Supply":
        assert "Drug" in text_of(section_of(page, title))


@pytest.mark.slow
def test_it_fits_a_phone(run: Run, tmp_path: Path) -> None:
    assert lay_out(run.folder / "report.html", 360, tmp_path)["overflow"] <= 0
