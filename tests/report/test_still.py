"""The rendered picture at the top of report.html."""

import base64
import io

import numpy as np
import pytest
from conftest import Run, Tela
from numpy.typing import NDArray
from pages import page_of
from PIL import Image

BLOCK = """
model: wound
duration: 1 d
tissue: {size: [0.6 mm, 0.9 mm, 0.6 mm]}
wound: {size: [0.3 mm, 0.45 mm, 0.3 mm]}
"""


def still_of(run: Run) -> NDArray[np.int64]:
    (image,) = page_of(run).findall(".//header//img")
    file = io.BytesIO(base64.b64decode(image.attrib["src"].split(",")[1], validate=True))
    return np.array(Image.open(file), dtype=np.int64)


def drawn_in(still: NDArray[np.int64]) -> NDArray[np.bool_]:
    drawn: NDArray[np.bool_] = np.abs(still - still[0, 0]).max(axis=2) > 16
    return drawn


@pytest.mark.parametrize("scenario", [BLOCK, "lung/quick"], ids=["wound", "lung"])
def test_it_shows_the_final_state_however_the_run_was_broken_up(tela: Tela, scenario: str) -> None:
    whole = still_of(tela.run(scenario, "duration=1 d"))
    assert drawn_in(whole)[200:360, 400:700].any()
    half = tela.run(scenario, "duration=12 h", "output.checkpoint=12 h")
    assert (still_of(half) != whole)[100:460, 200:800].any()
    assert (still_of(tela.resume(half.folder, "duration=1 d", threads=2)) == whole).all()


@pytest.mark.slow
@pytest.mark.sanitized
@pytest.mark.usefixtures("mpi")
def test_every_rank_draws_its_part(tela: Tela) -> None:
    alone, shared = (tela.run(BLOCK, ranks=ranks, flags=("--quiet",)) for ranks in (None, 3))
    assert shared.stderr == alone.stderr
    # A rank's part is about a third of what is drawn.
    wanted, found = drawn_in(still_of(alone)), drawn_in(still_of(shared))
    assert (wanted != found).sum() < 0.03 * wanted.sum()
