"""report.html of real runs: as a strict parser reads it, and as a browser lays it out."""

import base64
import html
import json
import math
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pytest
from conftest import Run, Tela
from numpy.typing import NDArray
from vtkmodules.vtkIOImage import vtkPNGReader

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


def page_of(run: Run) -> Element:
    return ElementTree.parse(run.folder / "report.html").getroot()


def text_of(element: Element | None) -> str:
    assert element is not None
    return "".join(element.itertext())


def headlines_of(page: Element) -> dict[str, str]:
    cards = page.findall(".//dl[@class='headlines']/div")
    return {text_of(card.find("dt")): text_of(card.find("dd")) for card in cards}


def pixels_of(page: Element, description: str, scratch: Path) -> NDArray[np.int64]:
    """Rows of 0xRRGGBB, from the top."""
    (image,) = page.findall(f".//img[@alt='{description}']")
    file = scratch / "picture.png"
    file.write_bytes(base64.b64decode(image.attrib["src"].split(",")[1], validate=True))
    reader = vtkPNGReader()
    reader.SetFileName(str(file))
    reader.Update()
    channels = np.array(reader.GetOutput().GetPointData().GetScalars(), dtype=np.int64)
    colours: NDArray[np.int64] = channels[:, 0] << 16 | channels[:, 1] << 8 | channels[:, 2]
    return colours.reshape(int(image.attrib["height"]), int(image.attrib["width"]))[::-1]


def colour_of(page: Element, label: str) -> int:
    (key,) = [item for item in page.iter("li") if text_of(item) == label]
    return int(key[0].attrib["style"].split("#")[1], 16)


@pytest.fixture(scope="module")
def run(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Run:
    return Tela(program, tmp_path_factory.mktemp("report")).run(EVENTFUL)


def test_the_page_stands_alone(run: Run) -> None:
    page = page_of(run)
    assert not {"script", "link", "iframe", "object"} & {element.tag for element in page.iter()}
    for element in page.iter():
        for name, value in element.attrib.items():
            assert not name.startswith("on")
            assert name not in {"src", "href"} or value.startswith(("data:image/png", "#"))
    assert not re.search(r"url\(|@import", text_of(page.find(".//style")))
    assert not re.search(r"\b(nan|inf|null)\b", text_of(page.find("body")))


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
    assert (first_day[clot] == colour_of(page, "active neutrophil")).any()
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
    assert len(page.findall(".//img")) == 2 * 4


def test_a_peak_that_the_run_cuts_short_is_marked(tela: Tela) -> None:
    headlines = headlines_of(page_of(tela.run("wound/biopsy", "duration=2d")))
    assert headlines["Neutrophil peak"].endswith(" h")
    assert headlines["Macrophage peak"].endswith(" h or later")


def test_a_healthy_control_has_no_peaks(tela: Tela) -> None:
    page = page_of(tela.run(SHEET, "wound.severity=0", "duration=2d"))
    assert "An uninjured zone" in text_of(page.find(".//header"))
    assert headlines_of(page)["Neutrophil peak"] == "no peak"


MEASURE = """
<iframe width="%d" height="800" srcdoc="%s" onload="
  const page = this.contentDocument, root = page.documentElement;
  const boxes = [...page.querySelectorAll('main *')].map(e => e.getBoundingClientRect());
  document.body.textContent = JSON.stringify({
    overflow: Math.max(root.scrollWidth, ...boxes.map(box => box.right)) - root.clientWidth,
    pictures: [...page.images].map(image => Math.min(image.naturalWidth, image.width)),
  })"></iframe>
"""


def lay_out(page: Path, width: int, scratch: Path) -> dict[str, Any]:
    """Measures the page inside a frame, since a window cannot be as narrow as a phone."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("there is no Chromium to lay the report out")
    holder = scratch / "holder.html"
    frame = MEASURE % (width, html.escape(page.read_text(encoding="utf-8")))
    holder.write_text('<meta charset="utf-8">' + frame, encoding="utf-8")
    command = [browser, "--headless", "--no-sandbox", f"--user-data-dir={scratch / 'profile'}"]
    command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--disable-gpu", "--dump-dom", holder.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(r"<body>(\{.*\})", done.stdout)
    assert found, done.stderr
    measures: dict[str, Any] = json.loads(found[1])
    return measures


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 760, 1300])
def test_a_browser_fits_it_to_the_screen(run: Run, width: int, tmp_path: Path) -> None:
    measures = lay_out(run.folder / "report.html", width, tmp_path)
    assert measures["overflow"] <= 0
    assert len(measures["pictures"]) == 6 * 4
    assert min(measures["pictures"]) >= 80
