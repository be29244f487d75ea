"""Pictures of a body, through the viewer's routes, on a pipe whose flow is known."""

import io
import json

import numpy as np
import pytest
from conftest import Tela
from PIL import Image

pytestmark = [pytest.mark.slow, pytest.mark.sanitized]

# It is 2 mm across, from z = 20 to 26 mm. Exact: 0.06366 m/s on the axis, 0.4456 Pa on the wall.
PIPE = """model: flow
geometry: {tube: {profile: [[20 mm, 1 mm], [26 mm, 1 mm]]}}
lattice: {spacing: 0.125 mm}
inlets: {inlet: {flow: 0.1 mL/s}}
"""
WIDTH, HEIGHT = 240, 120
BACKGROUND = (0x0F, 0x12, 0x18)
NO_LINES = {"field": "speed", "shown": False}
OPAQUE = {"field": "wss", "opacity": 1}


class Side:
    """Looks along x at the pipe's middle, with y up."""

    def __init__(self, viewer):
        self.viewer = viewer
        lattice = viewer.ask("about")["lattice"]
        self.size = lattice["size"]
        self.target = (np.array([0, 0, 23e-3]) - lattice["origin_m"]) / lattice["spacing_m"]
        viewer.until(lambda: self.frame()[1]["settled"])

    def order(self, *layers, span_mm=4, **look):
        camera = {"target": list(self.target), "forward": [1, 0, 0], "up": [0, 1, 0]}
        look = {"camera": camera | {"span": span_mm / 0.125}, "layers": layers, **look}
        return {"look": look, "width": WIDTH, "height": HEIGHT}

    def frame(self, *layers, **look):
        """The pixels clear of the legend, which spans the top and one corner, and the notes."""
        order = self.order(*layers, **look) | {"format": "png"}
        status, headers, content = self.viewer.request("api/frame", order)
        assert status == 200, content
        pixels = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))
        return pixels[:, 80:96].astype(int), json.loads(headers["Tela-Frame"])

    def pick(self, y_mm, *layers, **look):
        pixel = {"x": WIDTH / 2, "y": HEIGHT * (0.5 - y_mm / 4)}
        return self.viewer.ask("pick", self.order(*layers, **look) | pixel)


@pytest.fixture(scope="module")
def pipe(program, tmp_path_factory):
    return Tela(program, tmp_path_factory.mktemp("pipe")).run(PIPE)


@pytest.fixture
def side(viewer, pipe, device):
    return Side(viewer("view", pipe.folder, f"--device={device}", "--threads=1"))


def test_the_wall_is_where_the_surface_is_and_has_no_holes_at_any_zoom(side):
    covered = (side.frame(NO_LINES, OPAQUE)[0] != BACKGROUND).any(axis=2)
    assert covered[30:90].all() and not covered[91:].any()
    flat = OPAQUE | {"low": 10, "high": 20}
    for span_mm in 1, 0.1, 0.002:
        pixels = side.frame(NO_LINES, flat, span_mm=span_mm)[0][40:80]
        assert abs(np.diff(pixels, axis=0)).max() <= 1 >= abs(np.diff(pixels, axis=1)).max()


def test_a_click_reads_the_near_wall_or_through_it_the_far_one(side):
    for opacity, x_mm in (1, -0.8), (0.2, 0.8):
        found = side.pick(0.6, NO_LINES, OPAQUE | {"opacity": opacity})
        assert found["position_mm"] == pytest.approx([x_mm, 0.6, 23], abs=1e-3)
        assert found["values"]["wss"] == pytest.approx(0.4456, rel=0.06)
    assert not side.pick(1.01)["hit"]


def test_a_slice_and_a_cut_show_the_parabola_up_to_the_wall(side):
    middle = round(side.target[0])
    section = {"field": "speed", "draw": "section", "opacity": 1}
    cut = {"from": [middle, 0, 0], "to": side.size}
    for layers, look in ([], {"slice": {"axis": 0, "at": middle}}), ([section], {"cut": cut}):
        for y_mm in 0, 0.5, 0.9:
            found = side.pick(y_mm, *layers, **look)
            x_mm = found["position_mm"][0]
            exact = 0.06366 * (1 - x_mm**2 - y_mm**2)
            assert abs(x_mm) < 0.07 and "wss" not in found["values"]
            assert found["values"]["speed"] == pytest.approx(exact, abs=0.03 * 0.06366)
        assert not side.pick(1.01, *layers, **look)["hit"]
    assert side.frame(slice={"axis": 0, "at": middle})[1]["ranges"].keys() == {"speed"}


def test_streamlines_run_straight_down_a_pipe(side):
    few, none = (side.frame({"field": "speed", "opacity": share})[0] for share in (0.2, 0))
    lines = (few != none).any(axis=2)[40:90]
    assert 5 <= lines[:, 0].sum() < 45
    assert (lines[:, 0] != lines[:, -1]).sum() <= 4


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ({"field": "wss", "draw": "lines"}, 'try "wall"'),
        ({"field": "pressure", "draw": "volume"}, "not for this field"),
        ({"field": "lumen", "shown": True}, "never drawn"),
    ],
)
def test_a_drawing_that_a_field_cannot_have_is_refused(side, layer, words):
    status, _, content = side.viewer.request("api/frame", side.order(layer))
    assert status == 400 and words in json.loads(content)["error"]


def test_the_timeline_ends_where_the_run_converged(side, pipe):
    steps = side.viewer.ask("state")["steps"]
    assert steps == pipe.summary["steps"] < side.viewer.ask("about")["steps"]


def test_a_live_run_on_ranks_looks_like_the_snapshot_of_one_alone(tela, viewer, mpi):
    scenario = tela.scenario(PIPE + "duration: 0.02 s\n")
    options = ["--device=cpu", "--threads=1"]
    live = viewer("run", scenario, "--out=live", "--stay", *options, ranks=2)
    steps = live.wait_for(status="finished")["steps"]
    side = Side(live)
    live.until(lambda: side.frame()[1]["step"] == steps)
    later = Side(viewer("view", tela.run(scenario).folder, *options))
    assert (side.frame()[0] == later.frame()[0]).all()
    assert side.pick(0.3)["values"] == later.pick(0.3)["values"]
