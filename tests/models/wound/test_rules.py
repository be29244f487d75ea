"""Each rule of the wound model alone, against what its equation gives."""

import re

import numpy as np
import pytest

LN2 = np.log(2)
PATCH_MM3 = 0.015**3

BLOCK = """
model: wound
duration: 1 d
tissue: {size: [0.6 mm, 0.9 mm, 0.6 mm]}
wound: {size: [0.4 mm, 0.8 mm, 0.5 mm]}
output: {fields: never}
"""
NO_LEUKOCYTES = tuple(
    f"cells.{kind}={{density: 0 /mm^3, recruitment: 0 /mm^3/h}}"
    for kind in ("neutrophils", "macrophages")
)
NO_CELLS = (*NO_LEUKOCYTES, "cells.fibroblasts.density=0/mm^3")
NO_CLOTS = "platelets.life=[0 h, 0 h]"


@pytest.fixture
def run(tela, device):
    return lambda *overrides: tela.run(BLOCK, *overrides, device=device).series


def assert_binomial(counts, trials, chance):
    assert np.all(
        np.abs(counts - trials * chance) <= 5 * np.sqrt(trials * chance * (1 - chance)) + 1e-3
    )


def tissue_and_centres(size=(40, 60, 40), epithelium=3, spacing=27, radius=5):
    x, y, z = np.meshgrid(*map(np.arange, size), indexing="ij")
    a, b = (x - epithelium) % spacing - spacing // 2, y % spacing - spacing // 2
    return (x >= epithelium) & (a * a + b * b > radius**2), (x + 0.5, y + 0.5, z + 0.5)


def zone_at(along=30, up=20):
    tissue, (x, y, z) = tissue_and_centres()
    depth, length, height = 400 / 15, 400 / 15, 250 / 15
    return tissue & (
        ((x - 3) / depth) ** 2 + ((y - along) / length) ** 2 + ((z - up) / height) ** 2 <= 1
    )


def test_the_zone_is_the_tissue_in_half_an_ellipsoid(run):
    assert run("duration=30min")["platelets"][0] == zone_at().sum()
    moved = run("duration=30min", "wound.centre=[0.15 mm, 0.45 mm]")
    assert moved["platelets"][0] == zone_at(along=10, up=30).sum()


def test_severity_is_the_share_that_is_injured(run):
    series = run("duration=30min", "wound.severity=0.3")
    assert_binomial(series["platelets"][0], zone_at().sum(), 0.3)
    assert series["collagen"][0] == pytest.approx(1 - series["platelets"][0] / zone_at().sum())


@pytest.mark.parametrize("step", ["10min", "2h"])
def test_fragments_have_their_half_life(run, step):
    series = run(*NO_CELLS, f"step={step}")
    patches = zone_at().sum()
    assert_binomial(series["fragments"] * patches, patches, 0.5 ** (series["time_h"] / 14))


def test_clots_die_evenly_over_their_range(run):
    series = run(*NO_CELLS)
    assert_binomial(series["platelets"], zone_at().sum(), np.clip(2 - series["time_h"] / 12, 0, 1))


@pytest.mark.parametrize("step", ["6min", "1h"])
def test_secretion_does_not_depend_on_the_step(run, step):
    still = [f"chemicals.{name}.diffusivity=0 um^2/min" for name in ("il1b", "tgf")]
    series = run(*NO_CELLS, *still, f"step={step}", "duration=4h")
    time, decay = series["time_h"], LN2 / 0.5
    steady = 99 * 5 / decay * (1 - np.exp(-decay * time))
    assert series["il1b_pg_ml"] - 99 == pytest.approx(steady, rel=1e-5)
    burst = 180 * 60 / decay * (1 - np.exp(-decay * np.minimum(time, 1)))
    assert series["tgf_pg_ml"] - 180 == pytest.approx(
        burst * np.exp(-decay * np.maximum(time - 1, 0)), rel=1e-5
    )


def test_splines_follow_the_exact_operator(run):
    case = (*NO_CELLS, "duration=3h", "probes.p=[0.1 mm, 0.5 mm, 0.25 mm]")
    splines, exact = run(*case), run(*case, "diffusion.method=exact")
    for column in ("tgf_pg_ml", "mmp8_pg_ml", "p_tgf_pg_ml", "p_il1b_pg_ml"):
        assert splines[column] == pytest.approx(exact[column], abs=1e-3 * np.ptp(exact[column]))


def test_the_voice_injures_only_in_its_session(run):
    series = run(
        *NO_CELLS, "wound.severity=0", "treatment={voice: speech, speech: {impact: 0.1 /h}}"
    )
    exposed = np.clip(series["time_h"] - 2.5, 0, 4)
    assert_binomial(series["damaged_mm3"] / PATCH_MM3, zone_at().sum(), 1 - np.exp(-0.1 * exposed))


@pytest.mark.parametrize(("chemical", "elastin_survives"), [("tnf", False), ("mmp8", True)])
def test_lysis_takes_tissue_over_a_threshold_at_its_rate(run, chemical, elastin_survives):
    """A few clots flood the block, whose every patch is then over the threshold from step 1."""
    series = run(
        *NO_CELLS,
        "duration=10h",
        "wound.severity=0.05",
        "platelets.secretes={tnf: 0 /h, mmp8: 0 /h}",
        f"platelets.secretes.{chemical}=1e9/h",
        f"matrix.lysis={{rate: 0.1 /h, {chemical}: 0 pg/mL}}",
    )
    first = series["damaged_mm3"][0] / PATCH_MM3
    spared = np.exp(-0.1 * np.maximum(series["time_h"] - 0.5, 0))
    tissue = tissue_and_centres()[0].sum()
    assert_binomial(series["damaged_mm3"] / PATCH_MM3 - first, tissue - first, 1 - spared)
    assert series["collagen"][-1] == pytest.approx(series["collagen"][0] * spared[-1], abs=0.02)
    assert (
        series["elastin"][-1]
        == series["elastin" if elastin_survives else "collagen"][0 if elastin_survives else -1]
    )


def test_an_event_injures_the_tissue_in_its_shape(run):
    series = run(
        *NO_CELLS,
        "wound.severity=0",
        "duration=3h",
        "events=[{at: 50 min, injure: {box:"
        " {from: [0 um, 0 um, 0 um], to: [300 um, 150 um, 90 um]}}},"
        " {at: 2 h, injure: {sphere: {centre: [0.3 mm, 0.6 mm, 0.3 mm], radius: 0.2 mm}}}]",
    )
    tissue, (x, y, z) = tissue_and_centres()
    box = tissue[:20, :10, :6].sum()
    sphere = (tissue & ((x - 20) ** 2 + (y - 40) ** 2 + (z - 20) ** 2 <= (200 / 15) ** 2)).sum()
    assert list(series["platelets"]) == [0, 0, 0, box, box, box + sphere, box + sphere]


def test_fibroblasts_on_damage_become_active_at_their_rate(run):
    series = run(
        *NO_LEUKOCYTES,
        NO_CLOTS,
        "duration=12h",
        "cells.fibroblasts={motility: 0 um^2/h, secretes: {tgf: 0 nL/h}}",
    )
    assert_binomial(
        series["active_fibroblasts"],
        series["wound_fibroblasts"][0],
        1 - np.exp(-0.2 * series["time_h"]),
    )


def test_the_surplus_of_matrix_has_its_half_life(run):
    """Fibroblasts fill the probe's patch to its capacity, and are then stopped."""
    series = run(
        *NO_LEUKOCYTES,
        "duration=2d",
        "cells.fibroblasts={activation: 9 /h, builds_after: [0 h, 0 h], stand_down: 0 /h}",
        "cells.fibroblasts.work=3e5um^3/h",
        "matrix={collagen: {dose: 1e3}, elastin: {dose: 1e3}, hyaluronan: {dose: 1e3}}",
        "events=[{at: 8 h, set: {cells.fibroblasts.work: 0 um^3/h}}]",
        "probes.p=[0.1 mm, 0.45 mm, 0.3 mm]",
    )
    later = series["time_h"] >= 8
    since = series["time_h"][later] - 8
    for protein, level, half_life in (
        ("collagen", 1, 96),
        ("hyaluronan", 0.3, 35),
        ("elastin", 0, np.inf),
    ):
        amounts = series[f"p_{protein}"][later]
        assert amounts[0] == pytest.approx(2, abs=0.2)
        assert amounts - level == pytest.approx(
            (amounts[0] - level) * 0.5 ** (since / half_life), rel=1e-4
        )


def test_the_choice_of_units_changes_nothing(tela):
    other = (
        "step=1800s",
        "tissue.patch=0.0015cm",
        "tissue.capillaries.radius=0.000075m",
        "platelets.burst=60min",
        "cells.fibroblasts.divides_after=0.75d",
    )
    assert tela.run(BLOCK, *other).summary["state_hash"] == tela.run(BLOCK).summary["state_hash"]


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("tissue.patch=40um", "smaller tissue.patch"),
        ("cells.neutrophils.density=1e6/mm^3", "cells.per_agent"),
        ("tissue.size.1=1um", "under half a patch"),
        ("tissue.size.1=30m", "memory"),
        ("tissue.epithelium=1mm", "takes all 40 patches"),
        ("tissue.capillaries.radius=1mm", "leave no tissue"),
        ("wound.size=[1 mm, 1 mm]", "three sizes"),
        ("wound.size.0=1um", "holds no patch of tissue"),
        ("wound.centre=[9 mm, 9 mm]", "holds no patch of tissue"),
        ("wound.centre=[0.3 mm]", "two numbers"),
        ("probes.far=[1 mm, 0 mm, 0 mm]", "[0.6 mm, 0.9 mm, 0.6 mm]"),
        ("probes.flat=[0 mm, 0 mm]", "[depth, along, up]"),
        ("events=[{at: 1 h, injure: {sphere: {centre: [0 mm, 0 mm], radius: 1 mm}}}]", "three"),
        (
            "events=[{at: 1 h, injure: {sphere: {centre: [0 mm, 5 mm, 0 mm], radius: 1 mm}}}]",
            "no patch",
        ),
        ("events=[{at: 1 h, set: {cells.macrophages.speed: 30 m/s}}]", "cells.macrophages.speed"),
        ("cells.fibroblasts.work=1L/h", "visits"),
        ("chemicals.il6.diffusivity=900m^2/min", "chemicals.il6.diffusivity"),
        ("chemicals.tnf.half_effect=1e-30pg/mL", "half effects"),
    ],
)
def test_an_impossible_world_is_refused(tela, override, words):
    assert words in tela.refusal("run", tela.scenario(BLOCK), "--set", override)


def test_results_do_not_depend_on_the_series(tela):
    sparse = tela.run(BLOCK, "output.series=10h")
    assert len(sparse.series["time_h"]) == 4
    assert sparse.summary["results"] == tela.run(BLOCK).summary["results"]


def test_a_slower_diffusion_changes_nothing_until_it_happens(tela):
    event = "events=[{at: %s, set: {chemicals.tnf.diffusivity: 200 um^2/min}}]"
    usual, never, slowed = (tela.run(BLOCK, *e) for e in ([], [event % "9 d"], [event % "9 h"]))
    assert never.summary["state_hash"] == usual.summary["state_hash"]
    assert slowed.summary["state_hash"] != usual.summary["state_hash"]
    before = usual.series["time_h"] <= 9
    for column, values in usual.series.items():
        assert np.array_equal(slowed.series[column][before], values[before]), column


def test_a_block_too_thin_to_hold_its_signals_is_pointed_out(tela):
    assert "two lengths" in tela.run(BLOCK, "tissue.size.2=15um").stderr


@pytest.mark.parametrize("radius", ["0.1 mm", "9 mm"])
def test_check_foresees_the_memory(tela, radius):
    event = f"{{at: 0 h, injure: {{sphere: {{centre: [0.1 mm, 1 mm, 1 mm], radius: {radius}}}}}}}"
    case = ("tissue.size=[1.2 mm, 3 mm, 2 mm]", "duration=1h", f"events=[{event}]")
    printed = tela("check", tela.scenario(BLOCK), *(f"--set={key}" for key in case)).stdout
    megabytes = float(re.search(r"memory  about ([\d.]+) MB", printed)[1])
    assert megabytes * 1e6 == pytest.approx(tela.run(BLOCK, *case).summary["peak_bytes"], rel=0.3)
