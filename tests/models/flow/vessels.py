"""Small vessels, and what `tela check` says of a scenario."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from conftest import Tela
from numpy.typing import ArrayLike, NDArray

# 8 nodes across and 24 long, so a run is over at once.
TINY = """model: flow
geometry: {tube: {radius: 1 mm, length: 6 mm}}
lattice: {spacing: 0.25 mm}
inlets: {inlet: {flow: 0.1 mL/s}}
output: {fields: never}
"""

OPENING = re.compile(r"  (\S+): \{near: \[(\S+) mm, (\S+) mm, (\S+) mm\]\} +# radius (\S+) mm")


@dataclass(frozen=True)
class Opening:
    is_inlet: bool
    centre_mm: tuple[float, ...]
    radius_mm: float


@dataclass(frozen=True)
class Check:
    text: str
    warnings: str

    def __getitem__(self, name: str) -> float:
        found = re.search(rf"^  {name} +(\S+)", self.text, re.MULTILINE)
        assert found, self.text
        return math.nan if found[1] == "n/a" else float(found[1])

    @property
    def yaml(self) -> str:
        return self.text[self.text.index("# The openings") :]

    @property
    def openings(self) -> dict[str, Opening]:
        return {
            found[1]: Opening(
                found.start() < self.text.index("\noutlets:"),
                tuple(map(float, found.group(2, 3, 4))),
                float(found[5]),
            )
            for found in OPENING.finditer(self.text)
        }


def words(tela: Tela, scenario: str | Path, overrides: tuple[str, ...]) -> list[object]:
    return [tela.scenario(scenario), "--threads=1", *(f"--set={each}" for each in overrides)]


def check(tela: Tela, scenario: str | Path, *overrides: str) -> Check:
    done = tela("check", *words(tela, scenario, overrides))
    assert done.returncode == 0, done.stderr
    return Check(done.stdout, done.stderr)


def refusal(tela: Tela, scenario: str | Path, *overrides: str) -> str:
    """The last line of a check that fails, which warnings may come before."""
    done = tela("check", *words(tela, scenario, overrides))
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr.splitlines()[-1]


def write_duct(path: Path, rings: list[tuple[float, float]], capped: bool = False) -> Path:
    """A round duct through (z, radius) pairs. Its wall is face 1, and any caps are 2 and 3."""
    sides = 24
    points = [
        f"{radius * math.cos(math.tau * i / sides)} {radius * math.sin(math.tau * i / sides)} {z}"
        for z, radius in rings
        for i in range(sides)
    ]
    polygons = [
        [start + i, start + (i + 1) % sides, start + sides + (i + 1) % sides, start + sides + i]
        for start in range(0, len(points) - sides, sides)
        for i in range(sides)
    ]
    faces = [1] * len(polygons)
    if capped:
        polygons += [list(range(sides))[::-1], list(range(len(points) - sides, len(points)))]
        faces += [2, 3]
    corners = [corner for polygon in polygons for corner in polygon]
    ends = [sum(map(len, polygons[: i + 1])) for i in range(len(polygons))]

    def array(kind: str, attribute: str, values: list[int] | list[str]) -> str:
        listed = " ".join(map(str, values))
        return f'<DataArray type="{kind}" {attribute} format="ascii">{listed}</DataArray>'

    path.write_text(
        f"""<VTKFile type="PolyData"><PolyData>
<Piece NumberOfPoints="{len(points)}" NumberOfPolys="{len(polygons)}">
<CellData>{array("Int32", 'Name="ModelFaceID"', faces)}</CellData>
<Points>{array("Float64", 'NumberOfComponents="3"', points)}</Points>
<Polys>{array("Int32", 'Name="connectivity"', corners)}
{array("Int32", 'Name="offsets"', ends)}</Polys>
</Piece></PolyData></VTKFile>"""
    )
    return path


def write_face_names(surface: Path, names: dict[int, str]) -> None:
    faces = "".join(f'<face id="{face}" name="{name}"/>' for face, name in names.items())
    surface.with_suffix(".mdl").write_text(f"<model><faces>{faces}</faces></model>")


def pipe_facets(start: ArrayLike, end: ArrayLike, radius: float) -> NDArray[np.float64]:
    """The triangles of a pipe with open ends."""
    start, end = np.array(start, float), np.array(end, float)
    _, one, other = np.linalg.svd([end - start])[2]
    angles = np.linspace(0, math.tau, 64, endpoint=False)[:, None]
    ring = radius * (np.cos(angles) * one + np.sin(angles) * other)
    turned = np.roll(ring, 1, axis=0)
    a, b, c, d = start + ring, start + turned, end + turned, end + ring
    return np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)])


def write_stl(path: Path, *parts: NDArray[np.float64]) -> Path:
    facets = np.concatenate(parts)
    records = np.zeros(len(facets), [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("_", "<u2")])
    records["at"] = facets
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + records.tobytes())
    return path


def point(mm: ArrayLike) -> str:
    return f"[{', '.join(f'{each:.6f} mm' for each in np.ravel(mm))}]"
