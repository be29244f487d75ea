"""report.html of wound runs: as a strict parser reads it, and as a browser lays it out."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Run, Tela
from pages import assert_stands_alone, colour_of, headlines_of, lay_out, page_of, pixels_of, text_of

SHEET = """
model: wound
tissue: {size: [0.9 mm, 2.4 mm]}
wound: {size: [0.3 mm, 1.2 mm]}
output: {fields: never}
"""

EVENTFUL = (
    SHEET
    + """
events:
  - {at: 6 d, injure: {sphere: {centre: [0.2 mm, 1.4 mm], radius: 0.15 mm}}}
  - {at: 7 d, set: {treatment.voice: speech}}
probes: {edge: [0.2 mm, 0.6 mm], deep: [0.7 mm, 1.2 mm]}
"""
)


@pytest.fixture(scope="module")
def run(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Run:
    return Tela(program, tmp_path_factory.mktemp("report")).run(EVENTFUL)


def test_the_page_stands_alone(run: Run) -> None:
    assert_stands_alone(page_of(run))


def test_it_agrees_with_the_rest_of_the_folder(run: Run) -> None:
    page, results = page_of(run), run.summary["results"]
    headlines = headlines_of(page)
    assert headlines["Healed at the end"] == f"{100 * results['healed']:.1f} %"
    assert headlines["Neutrophil peak"] == f"{results['neutrophil_peak_h']:.0f} h"
    verdicts = [text_of(cell) for cell in page.findall(".//td[@class='result']")]
    assert len(verdicts) == 12
    assert [i for i, text in enumerate(verdicts, 1) if text == "✓ met"] == results["patterns_met"]
    assert text_of(page.find(".//pre")) == (run.folder / "scenario.yaml").read_text()
    assert run.summary["state_hash"] in text_of(page)


def test_the_header_says_what_was_run_and_what_it_is_not_for(run: Run) -> None:
    header = text_of(page_of(run).find(".//header"))
    assert "A wound of 0.3 × 1.2 mm in a sheet" in header
    assert "at first under voice rest" in header
    assert "fitted to the timings of healing only" in header
    assert "nothing here is fit to guide a patient's care" in header


def test_every_chart_finds_its_columns_and_marks_the_events(run: Run) -> None:
    """A chart leaves out a column that the series lacks, so a renamed one shows only here."""
    charts = page_of(run).findall(".//svg")
    repair, cells, cytokines, probes = [2, 1, 3], [3, 3, 1], [1] * 8, [2] * 12
    assert [len(svg.findall("polyline")) for svg in charts] == repair + cells + cytokines + probes
    assert {len(svg.findall("path[@class='event']")) for svg in charts} == {2}


def test_the_pictures_show_the_wound_at_the_surface(run: Run, tmp_path: Path) -> None:
    page = page_of(run)
    start = pixels_of(page, "Tissue and matrix: Start", tmp_path)
    assert (start[0] == colour_of(page, "epithelium")).all()
    clot = start == colour_of(page, "clot")
    rows, columns = np.nonzero(clot)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(1.2 / 0.3, rel=0.05)
    assert columns.mean() == pytest.approx(start.shape[1] / 2, rel=0.05)

    first_day = pixels_of(page, "Cells: Day 1", tmp_path)
    zoom = len(first_day) // len(clot)
    in_clot = first_day[clot.repeat(zoom, axis=0).repeat(zoom, axis=1)]
    assert (in_clot == colour_of(page, "active neutrophil")).any()
    assert (pixels_of(page, "Tissue and matrix: Day 6", tmp_path) == colour_of(page, "clot")).any()


def test_the_scale_bar_is_true(run: Run, tmp_path: Path) -> None:
    page = page_of(run)
    caption = page.findall(".//div[@class='view']//figcaption")[0]
    share = float(re.findall(r"[\d.]+", caption.findall("i")[0].attrib["style"])[0]) / 100
    number, unit = text_of(caption.find("span")).split()
    clot = pixels_of(page, "Tissue and matrix: Start", tmp_path) == colour_of(page, "clot")
    wound_share = np.ptp(np.nonzero(clot)[1]) / clot.shape[1]
    assert unit == "µm"
    assert math.isclose(float(number) / share * wound_share, 1200, rel_tol=0.03)


def test_a_short_run_is_not_judged(tela: Tela) -> None:
    page = page_of(tela.run(SHEET, "duration=30min"))
    assert "not judged" in text_of(page.find(".//section[@id='checks']"))
    assert headlines_of(page)["Time to 90 % healed"] == "not reached"
    assert len(page.findall(".//section//img")) == 2 * 4


def test_a_peak_that_the_run_cuts_short_is_marked(tela: Tela) -> None:
    headlines = headlines_of(page_of(tela.run("wound/biopsy", "duration=2d")))
    assert headlines["Neutrophil peak"].endswith(" h")
    assert headlines["Macrophage peak"].endswith(" h or later")


def test_a_healthy_control_has_no_peaks(tela: Tela) -> None:
    page = page_of(tela.run(SHEET, "wound.severity=0", "duration=2d"))
    assert "An uninjured zone" in text_of(page.find(".//header"))
    assert headlines_of(page)["Neutrophil peak"] == "no peak"


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 760, 1300])
def test_a_browser_fits_it_to_the_screen(run: Run, width: int, tmp_path: Path) -> None:
    measures = lay_out(run.folder / "report.html", width, tmp_path)
    assert measures["overflow"] <= 0
    assert len(measures["pictures"]) == 1 + 6 * 4
    assert min(measures["pictures"]) >= 80
