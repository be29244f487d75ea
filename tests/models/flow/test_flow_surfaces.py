"""Surfaces as VTK itself writes them."""

import itertools
import math
from typing import Any

import pytest
from conftest import Tela
from vessels import check, refusal
from vtkmodules.vtkFiltersCore import vtkStripper, vtkTriangleFilter
from vtkmodules.vtkFiltersSources import vtkCylinderSource
from vtkmodules.vtkIOGeometry import vtkSTLWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

SCENARIO = "{model: flow, geometry: {surface: pipe}, lattice: {spacing: 0.25 mm}}"
SIDES = 24
RADIUS = math.sqrt(SIDES / math.tau * math.sin(math.tau / SIDES))
ASCII, INLINE, APPENDED = range(3)
PLAIN, ZLIB, LZ4, LZMA = range(4)


def write_pipe(tela: Tela, writer: Any, *filters: Any, **settings: int) -> None:
    """Its sides are quadrilaterals, and each cap is one polygon with points of its own."""
    last = vtkCylinderSource()
    last.SetRadius(1)
    last.SetHeight(6)
    last.SetResolution(SIDES)
    for each in (*filters, writer):
        each.SetInputConnection(last.GetOutputPort())
        last = each
    for name, value in settings.items():
        getattr(writer, f"Set{name}")(value)
    writer.SetFileName(str(tela.scratch / "pipe"))
    assert writer.Write()


def assert_is_the_pipe(tela: Tela) -> None:
    found = check(tela, SCENARIO)
    openings = found.openings.values()
    assert [each.radius_mm for each in openings] == pytest.approx([RADIUS] * 2, rel=1e-3)
    assert sorted(each.centre_mm[1] for each in openings) == [-3, 3]
    assert found["fluid_nodes"] == 52 * 24


@pytest.mark.parametrize(
    ("mode", "base64"), [(ASCII, 0), (INLINE, 1), (APPENDED, 0), (APPENDED, 1)]
)
def test_every_encoding_of_vtp(tela: Tela, mode: int, base64: int) -> None:
    for packing, header, order in itertools.product((PLAIN, ZLIB), (32, 64), (0, 1)):
        write_pipe(
            tela,
            vtkXMLPolyDataWriter(),
            DataMode=mode,
            EncodeAppendedData=base64,
            CompressorType=packing,
            HeaderType=header,
            ByteOrder=order,
            BlockSize=64,
        )
        assert_is_the_pipe(tela)


def test_a_surface_may_be_in_inches(tela: Tela) -> None:
    write_pipe(tela, vtkSTLWriter(), vtkTriangleFilter())
    found = check(tela, SCENARIO, "geometry.unit=in", "lattice.spacing=0.25 inch")
    assert sorted(each.centre_mm[1] for each in found.openings.values()) == [-76.2, 76.2]
    assert found["fluid_nodes"] == 52 * 24


def test_strips(tela: Tela) -> None:
    write_pipe(tela, vtkXMLPolyDataWriter(), vtkTriangleFilter(), vtkStripper())
    assert_is_the_pipe(tela)


@pytest.mark.parametrize("kind", [1, 2], ids=["ascii", "binary"])
def test_stl(tela: Tela, kind: int) -> None:
    write_pipe(tela, vtkSTLWriter(), vtkTriangleFilter(), FileType=kind)
    assert_is_the_pipe(tela)


@pytest.mark.parametrize(("packing", "name"), [(LZ4, "LZ4"), (LZMA, "LZMA")])
def test_other_compressors_are_refused_by_name(tela: Tela, packing: int, name: str) -> None:
    write_pipe(tela, vtkXMLPolyDataWriter(), CompressorType=packing)
    assert name in refusal(tela, SCENARIO)
