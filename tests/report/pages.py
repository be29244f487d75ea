"""Reads a report.html as a strict parser does, and lays it out as a browser does."""

import base64
import html
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pytest
from conftest import Run
from numpy.typing import NDArray
from vtkmodules.vtkIOImage import vtkPNGReader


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
    keys = [item[0] for item in page.iter("li") if text_of(item) == label]
    (style,) = {key.attrib["style"] for key in keys if "style" in key.attrib}
    return int(style.split("#")[1], 16)


def assert_stands_alone(page: Element) -> None:
    assert not {"script", "link", "iframe", "object"} & {element.tag for element in page.iter()}
    for element in page.iter():
        for name, value in element.attrib.items():
            assert not name.startswith("on")
            assert name not in {"src", "href"} or value.startswith(("data:image/", "#"))
    assert not re.search(r"url\(|@import", text_of(page.find(".//style")))
    assert not re.search(r"\b(nan|inf|null)\b", text_of(page.find("body")))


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
