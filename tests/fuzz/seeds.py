"""The inputs that each target starts from: the files of seeds/, and binary ones made here."""

import base64
import gzip
import json
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def stl() -> list[bytes]:
    return [b"solid".ljust(80) + struct.pack("<I12fH", 1, *range(12), 0)]


def vtp_file(form: str, order: str = "<", header: str = "I", packed: bool = False) -> bytes:
    """A concave polygon and a strip. `form` is ascii, binary, raw or base64."""
    appended = bytearray()

    def array(name: str, kind: str, code: str, values: list[int]) -> str:
        start = f'<DataArray Name="{name}" type="{kind}" format='
        if form == "ascii":
            return f'{start}"ascii">{" ".join(map(str, values))}</DataArray>'
        body = struct.pack(f"{order}{len(values)}{code}", *values)
        sizes = [len(body)]
        if packed:
            blocks = [zlib.compress(body[at : at + 40], 0) for at in range(0, len(body), 40)]
            sizes, body = [len(blocks), 40, len(body) % 40, *map(len, blocks)], b"".join(blocks)
        parts = struct.pack(f"{order}{len(sizes)}{header}", *sizes), body
        whole = b"".join(parts if form == "raw" else map(base64.b64encode, parts))
        if form == "binary":
            return f'{start}"binary">{whole.decode()}</DataArray>'
        appended.extend(whole)
        return f'{start}"appended" offset="{len(appended) - len(whole)}"/>'

    points = [0, 0, 0, 4, 0, 0, 4, 4, 0, 2, 1, 0, 0, 4, 0]
    text = (
        f'<VTKFile type="PolyData" byte_order="{"Little" if order == "<" else "Big"}Endian" '
        f'header_type="UInt{8 * struct.calcsize(header)}" '
        f'compressor="{"vtkZLibDataCompressor" if packed else ""}"><PolyData>'
        '<Piece NumberOfPoints="5" NumberOfLines="0" NumberOfPolys="1" NumberOfStrips="1">'
        f"<Points>{array('', 'Float32', 'f', points)}</Points>"
        f"<CellData>{array('ModelFaceID', 'Int8', 'b', [1, -2])}</CellData>"
        f"<Polys>{array('connectivity', 'Int64', 'q', [0, 1, 2, 3, 4])}"
        f"{array('offsets', 'UInt16', 'H', [5])}</Polys>"
        f"<Strips>{array('connectivity', 'Float64', 'd', [0, 1, 3, 2])}"
        f"{array('offsets', 'Int32', 'i', [4])}</Strips></Piece></PolyData>"
    ).encode()
    if appended:
        text += f'<AppendedData encoding="{form}">_'.encode() + appended + b"</AppendedData>"
    return text + b"</VTKFile>"


def vtp() -> list[bytes]:
    return [
        vtp_file("ascii"),
        ("<?xml version='1.0' encoding='UTF-16'?>" + vtp_file("base64").decode()).encode("utf-16"),
        vtp_file("binary", ">"),
        vtp_file("raw"),
        vtp_file("raw", ">", "Q", packed=True),
        vtp_file("base64", packed=True),
    ]


def nifti_header(
    size: tuple[int, int, int], order: str = "<", datatype: int = 2, bits: int = 8
) -> bytes:
    header = bytearray(352)
    struct.pack_into(f"{order}i", header, 0, 348)
    struct.pack_into(f"{order}8h", header, 40, 3, *size, 1, 1, 1, 1)
    struct.pack_into(f"{order}2h", header, 70, datatype, bits)
    struct.pack_into(f"{order}11f", header, 76, 1, 0.7, 0.7, 2, 0, 0, 0, 0, 352, 2, -1)
    header[123], header[344:347] = 2, b"n+1"
    return bytes(header)


def second_nifti_header(size: tuple[int, int, int]) -> bytes:
    header = bytearray(544)
    struct.pack_into("<i8s2h8q", header, 0, 540, b"n+2\0\r\n\x1a\n", 2, 8, 3, *size, 1, 1, 1, 1)
    struct.pack_into("<8dq2d", header, 104, 1, 0.7, 0.7, 2, 0, 0, 0, 0, 544, 2, -1)
    return bytes(header)


def nifti() -> list[bytes]:
    plain = nifti_header((3, 2, 2)) + bytes(range(12))
    swapped = nifti_header((2, 1, 1), ">", 16, 32) + struct.pack(">2f", 1, -2)
    second = second_nifti_header((2, 2, 1)) + bytes(4)
    return [
        plain,
        swapped,
        second,
        gzip.compress(plain, 0, mtime=0),
        gzip.compress(swapped, mtime=0),
    ]


def png_chunk(chunk: bytes) -> bytes:
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def png_file(
    size: tuple[int, int], depth: int, colour: int, rows: bytes, interlace: int = 0
) -> bytes:
    chunks = [b"IHDR" + struct.pack(">2I5B", *size, depth, colour, 0, 0, interlace)]
    chunks += [b"PLTE" + bytes(range(12)), b"tRNS\x80"] if colour == 3 else []
    chunks += [b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(png_chunk, chunks))


def png() -> list[bytes]:
    return [
        png_file((2, 2), 8, 0, bytes([0, 1, 2, 1, 3, 4])),
        png_file((1, 1), 16, 6, bytes(range(9))),
        png_file((3, 1), 2, 3, bytes([0, 0x1B])),
        png_file((4, 4), 8, 0, bytes(23), interlace=1),
    ]


def npy_header(kind: str, shape: str, fortran: bool = False, version: int = 1) -> bytes:
    words = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(words))
    return b"\x93NUMPY" + bytes([version, 0]) + length + words


def npy() -> list[bytes]:
    return [
        npy_header("<f8", "()") + bytes(8),
        npy_header(">i2", "(2, 3)", fortran=True) + bytes(range(12)),
        npy_header("|b1", "(1L, 2, 1, 2)", version=2) + bytes(range(4)),
        npy_header("<f2", "(2,)", version=3) + b"\x00\x7c\x01\x3c",
    ]


def mmt() -> list[bytes]:
    return [(ROOT / "examples/heart/own-cell/two-currents.mmt").read_bytes()]


def lines(*inputs: str) -> list[bytes]:
    """A bar stands for the form feed that parts an input."""
    return [text.replace("|", "\f").encode() for text in inputs]


def units() -> list[bytes]:
    return lines(
        "50 %",
        "1.5e3min",
        "900 \u00b5m^2/h",
        "-2 mg/(dL)",
        "8 Pa*s/m^3",
        "0.1 /Gy^2",
        "2 mM s^-1",
        "0",
    )


def formula() -> list[bytes]:
    return lines(
        "1 - 0.9 * hill(level, half, 1.5) + tenth * a / b",
        "if(time % 1 d >= 720 min and not x < 1 um, 8/M, 50 %) # why",
        "clamp(exp(-level * 2 mL/ng) ^ 2 // 3, 0, max(1, 2)) ",
        "ramp(time, 1 d, 3 d) * (2 + sin(2 * pi * time / 6 d))",
        "min(sqrt(level * half) / 1 ng/mL, abs(log(3)), 4)",
    )


def scenario() -> list[bytes]:
    examples = ["flow/stenosis", "flow/pulse", "heart/scar", "heart/cell", "lung/interferon"]
    examples += ["lung/airways", "tumour/resistance", "wound/steroid"]
    texts = [(ROOT / f"examples/{name}.yaml").read_text() for name in examples]
    return [re.sub(r"(?m)^#.*\n", "", text).encode() for text in texts] + lines(
        "{model: wound, chemicals: {tnf: &a {diffusivity: 6 um^2/min}, tgf: *a}}|seed=3",
        "model: tumour|radiation.doses.0={at: 1 d, dose: 2 Gy}|clones.a.share=0.1",
        "model: 'lung'|dim=20,20,1|events=[{at: 1 h, set: {virus.clearance: 0.1}}]",
    )


def simcov() -> list[bytes]:
    return lines(
        "[default]\n; remark\ndim = 30 20,1\ntimesteps = 9\ninfection-coords = 1,2,0,0 3,4,0,5\n"
        'tcells-follow-gradient\nvirion-decay = "0.1"\nseed=2\nseed=3\n[other]\nx = 1\n',
        "infection-coords = uniform:4\nsample-period = 3\noutput = a\nprogress = on\n"
        "whole-lung-dim = 90 90 9\n|antibody-factor=2|t_cells.delay=5d",
        "--dimX 30 --dimY 20\n# remark\n--numInfections 2 --minVirions 1e-9 --reducePeriod 0\n"
        "--tileX 3 --tcellsFollowGradient 1|timeSteps=7",
    )


def lung_model() -> list[bytes]:
    narrow = struct.pack("<3i", 70, 5, 3)
    wide = struct.pack("<3i12x", 4000, 4000, 2000)
    return [
        narrow + struct.pack("<4i", 9, 400, 33, 34) + b"\f" + narrow,
        wide + struct.pack("<2q", 2**33, 7) + b"\f" + wide + struct.pack("<q", 99),
    ]


def checkpoint() -> list[bytes]:
    """A world, and edits of a kind, a table, a member, an element, a record and an operand."""
    edit = struct.Struct("<4B2H").pack
    unchanged = [b"%d" % world + edit(3, 0, 0, 0, 0, 0) * 2 for world in range(10)]
    return [
        *unchanged,
        b"2" + edit(2, 0, 5, 0, 0, 11),  # a vast level of drug in every cell
        b"2" + edit(2, 0, 7, 0, 0, 11),  # and of oxygen
        b"3" + edit(1, 1, 0, 0, 0, 11),  # and in the medium
        b"2" + edit(1, 1, 1, 0, 0, 127),  # as many steps of cells as can be counted
        b"4" + edit(1, 0, 6, 0, 0, 11),  # walls that give back far more than they lose
        b"4" + edit(2, 6, 5, 0, 0, 10),  # a vast mean stress all over the wall
        b"5" + edit(0x8A, 0xFF, 0xFF, 0xFF, 0xF6F7, 0x3176),  # vast populations under a probe
    ]


def viewer() -> list[bytes]:
    camera = '"camera": {"target": [4, 4, 1], "forward": [0, 1, -2], "up": [0, 1, 0], "span": 20}'
    layer = '{"field": "virions", "shown": true, "opacity": 0.5, "low": 0.1, "high": 9, '
    layer += '"log": true, "colour": "#ff8800"}'
    return lines(
        '0{"do": "act", "act": "injure", "centre_mm": [0.1, 0.1, 0.05], "radius_mm": 0.04}',
        '1{"do": "set", "values": {"virus.clearance": "0.1"}}|{"do": "rewind", "time_s": 60}',
        '1{"do": "step", "steps": 2}|{"do": "pace", "pace": null}|{"do": "checkpoint"}',
        '1{"do": "seek", "time_s": 9}|{"do": "play"}|{"do": "pause"}|{"run": 0, "from": 1}',
        '3{"do": "act", "act": "add", "signal": "factor", "amount": "1 pg"}',
        '7{"do": "act", "act": "stimulate", "centre_mm": [0.1, 0.1], "radius_mm": 0.2}',
        '5{"do": "set", "values": {"inlets.inlet.flow": "0.01 mL/s"}}',
        f'0{{"look": {{{camera}, "cut": {{"from": [0, 1, 0], "to": [9, 9, 5]}}}}}}',
        f'1{{"look": {{{camera}, "relief": 0.2, "theme": "light", "layers": [{layer}]}}}}',
        f'2{{"look": {{{camera}, "zenith": [1, 0, 0]}}}}',
        f'4{{"look": {{{camera}, "slice": {{"axis": 0, "at": 3}}}}}}|{{"look": {{}}}}',
        '1{"do": "rewind", "time_s": 0, "play": true}',
    )


def table() -> list[bytes]:
    wide = "Inflow\r\n\r\nTime (ms)\tQ [ML/MIN]\r\n0\t1,5\r\n500\t\u22122\r\n1000\t1,5\r\n"
    return [
        b"1" + wide.encode("utf-16"),
        *lines(
            '0sep=;\n# remark\n"Time (s)";"a ""b""\nc";\n1,5;NA;\n;;\n1.000,25;<3\n',
            "0time_s,flow_mL_s\n0,1e3\n2, 4 \n",
            "13 10\n0 -1\n0.5 -3\n1 -1\n",
            "1t/s;Flow, mL/s\n0;1\n0,4;2 000\n1;1\n",
            "2x_um,y_um,Z (mm),radius_um,phase\n0,1,0.002,7,G2\n20,0,0,6.5,s\n",
        ),
    ]


def history() -> list[bytes]:
    return lines(
        "machine,model,nodes,ranks,points,steps,step_s\nlaptop,wound,1,1,2e6,48,0.5\n",
        ";",  # one byte and no line end, after which a header must still start a line
        '\ufeffModel;machine;note;nodes;ranks;points;steps;step_s\r\nlung;"a;b";;1;2;9;4;0,5',
    )


def series() -> list[bytes]:
    return lines('time_s,"a ""b"", c",d\n0,nan,-inf\r\n1.5e3,inf,-2\n3,4')


def study_result() -> list[bytes]:
    head = {"format_version": 1, "version": "0.1.0", "status": 1, "error": "no", "state_hash": "e8"}
    head |= {"steps": 2, "step_s": 0.5, "results": {"a": 1}, "columns": ["t", "u"]}
    failed = json.dumps({**head, "rows": 0, "checksum": 0}).encode() + b"\n"
    return [
        failed,
        *(path.read_bytes() for path in (HERE.parent / "study").glob("finished-*/*.run")),
    ]


MAKERS: dict[str, Callable[[], list[bytes]]] = {
    maker.__name__: maker
    for maker in (
        stl,
        vtp,
        nifti,
        png,
        npy,
        mmt,
        units,
        formula,
        scenario,
        simcov,
        lung_model,
        checkpoint,
        viewer,
        series,
        study_result,
        table,
        history,
    )
}


def seeds(target: str) -> list[bytes]:
    kept = [path.read_bytes() for path in sorted((HERE / "seeds" / target).glob("*"))]
    return kept + MAKERS.get(target, list)()
