"""The published behaviour of the wound model, on each device."""

import csv
from functools import cache

import numpy as np
import pytest
from conftest import Tela

pytestmark = pytest.mark.slow

ALL_TWELVE = list(range(1, 13))


@pytest.fixture(scope="module")
def runs(program, device, tmp_path_factory):
    """Runs an example for seeds 1 to `seeds`, each at most once for the whole module."""
    tela = Tela(program, tmp_path_factory.mktemp("answers"))

    @cache
    def one(name, overrides, seed):
        settings = ("output.fields=never", *overrides)
        return tela.run(f"wound/{name}", *settings, device=device, seed=seed, threads=None)

    return lambda name, *overrides, seeds=1: [one(name, overrides, 1 + s) for s in range(seeds)]


def stacked(runs):
    return {name: np.array([run.series[name] for run in runs]) for name in runs[0].series}


def mean_of(runs):
    return {name: values.mean(axis=0) for name, values in stacked(runs).items()}


def at(series, column, hours):
    return np.interp(hours, series["time_h"], series[column])


def rise(series, column):
    values = series[column]
    return (values - values[0]) / (values.max() - values[0])


def onset(series, column):
    return series["time_h"][np.argmax(rise(series, column) >= 0.1)]


def peak(series, column):
    top = 0.99 if column in ("collagen", "hyaluronan") else 0.9
    return np.average(series["time_h"], weights=np.maximum(rise(series, column) - top, 0))


def patterns_met(series):
    """Written apart from the program's own judge, and also able to judge a mean of runs."""
    time = series["time_h"]
    neutrophils, macrophages = (peak(series, f"wound_{k}") for k in ("neutrophils", "macrophages"))
    hyaluronan, collagen = peak(series, "hyaluronan"), peak(series, "collagen")
    dividing = time[np.argmax(series["divisions"] >= 0.01 * series["divisions"][-1])]
    met = [
        onset(series, "wound_neutrophils") <= 8,
        12 <= neutrophils <= 48,
        np.interp(96, time, rise(series, "wound_neutrophils")) <= 0.5,
        48 <= macrophages <= 96,
        12 <= dividing <= 36,
        rise(series, "wound_fibroblasts")[time >= 168].max() <= 0.4,
        48 <= onset(series, "hyaluronan") <= 96
        and 96 <= hyaluronan <= 144
        and rise(series, "hyaluronan")[time >= 168].max() <= 0.85,
        abs(hyaluronan - max(neutrophils, macrophages)) <= 48,
        series["hyaluronan"].max() <= 1,
        np.interp(48, time, rise(series, "collagen")) <= 0.1
        and np.interp(collagen - 12, time, rise(series, "collagen")) >= 0.9,
        48 <= onset(series, "collagen") <= 96 and 96 <= collagen <= 144,
        series["collagen"][time >= 108].min() >= 1,
    ]
    return [number for number, holds in enumerate(met, 1) if holds]


# As many seeds as the reference has.
SEEDS = {"human": 1, "human-2d": 1, "biopsy": 4, "rat": 48}


def case(name, *values):
    """The biopsy is the whole fold's smaller twin, and 16 rats are that of 48."""
    marks = pytest.mark.long_on_the_cpu if name in ("human", "rat") else ()
    return pytest.param(name, *values, marks=marks)


@pytest.mark.parametrize(("name", "seeds"), [*(case(*each) for each in SEEDS.items()), ("rat", 16)])
def test_it_heals_and_meets_the_twelve_patterns(runs, name, seeds):
    each = runs(name, seeds=seeds)
    assert patterns_met(mean_of(each)) == ALL_TWELVE
    assert at(mean_of(each), "healed", 7 * 24) >= 0.95
    for run in each:
        assert run.summary["results"]["patterns_met"] == patterns_met(run.series)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("human", (1.72e6, 0.97e6, 12.2e6)),
        ("human-2d", (23e3, 23e3, 184e3)),
        ("rat", (490, 280, 3460)),
    ],
)
def test_the_starting_cells_are_those_of_the_thesis(runs, name, counts):
    series = runs(name, "duration=0h")[0].series
    for kind, count in zip(("neutrophils", "macrophages", "fibroblasts"), counts, strict=True):
        assert abs(series[kind][0] - count) <= 4 * count**0.5 + 0.005 * count


def test_the_rats_cytokines_peak_when_measured_ones_do(runs):
    series = mean_of(runs("rat", seeds=16))
    assert 6 <= peak(series, "tnf_pg_ml") <= 16
    assert 6 <= peak(series, "il1b_pg_ml") <= 16

    start, spike, *later = at(series, "tgf_pg_ml", [0, 1, 4, 8, 12, 16, 20, 24])
    assert spike == series["tgf_pg_ml"][series["time_h"] <= 4].max()
    assert start < spike > later[0]
    assert later == sorted(later)


def test_the_treatments_rank_as_in_the_trial(runs):
    speech, rest, resonant = (
        mean_of(runs("voice-therapy", f"treatment.voice={voice}", seeds=8))
        for voice in ("speech", "rest", "resonant")
    )
    for column in ("il1b_pg_ml", "mmp8_pg_ml", "il6_pg_ml"):
        assert at(speech, column, 24) > at(rest, column, 24) > at(resonant, column, 24)


@pytest.mark.parametrize(
    ("reference", "name", "overrides", "seeds"),
    [case(name, name, (), seeds) for name, seeds in SEEDS.items()]
    + [
        (f"voice-therapy-{voice}", "voice-therapy", (f"treatment.voice={voice}",), 8)
        for voice in ("speech", "rest", "resonant")
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_column_follows_the_prototype(runs, shared, reference, name, overrides, seeds):
    with (shared / "reference" / "wound" / f"{reference}.csv").open(newline="") as file:
        names, *rows = csv.reader(file)
    wanted = dict(zip(names, np.array(rows, dtype=float).T, strict=True))
    # One run has no spread of its own, so the 2-D case takes it from several of ours. The whole
    # fold is held to the 4 % alone.
    ours = stacked(runs(name, *overrides, seeds=4 if name == "human-2d" else seeds))
    samples = np.searchsorted(ours["time_h"][0], wanted["time_h"])

    misses = {}
    for column in wanted.keys() & ours.keys():
        values = ours[column][:, samples]
        spread = values.std(axis=0, ddof=1) if len(values) > 1 else 0
        error = np.sqrt(
            wanted.get(f"{column}_sd", spread) ** 2 / seeds + spread**2 / len(values),
        )
        allowed = 5 * error + 0.04 * np.ptp(wanted[column])
        off = np.abs(values.mean(axis=0) - wanted[column])
        if (off > allowed).any():
            worst = np.argmax(off - allowed)
            misses[column] = (
                wanted["time_h"][worst],
                values[:, worst].mean(),
                wanted[column][worst],
            )
    assert not misses


@pytest.mark.parametrize("name", ["human-2d", "biopsy", "rat"])
def test_health_is_a_steady_state(runs, name):
    series = runs(name, "wound.severity=0")[0].series
    for column, values in series.items():
        if column.endswith("_pg_ml") or column == "fibroblasts":
            assert np.all(values == values[0]), column
        if column.startswith("active_"):
            assert np.all(values == 0), column
    for kind in ("neutrophils", "macrophages"):
        first = series[kind][0]
        assert np.abs(series[kind] - first).max() <= 4 * first**0.5 + 0.05 * first


@pytest.mark.parametrize("change", ["tissue.patch=10um", "step=15min", "step=1h"])
def test_the_resolution_does_not_matter(runs, change):
    usual, changed = runs("human-2d")[0].series, runs("human-2d", change)[0].series
    assert patterns_met(changed) == ALL_TWELVE
    for column in ("wound_neutrophils", "wound_macrophages", "hyaluronan", "collagen"):
        assert abs(peak(changed, column) - peak(usual, column)) <= 4, column


def test_nothing_heals_without_fibroblasts(runs):
    assert runs("human-2d", "cells.fibroblasts.density=0/mm^3")[0].series["healed"].max() == 0


def test_lysis_spreads_without_macrophages(runs):
    none = ("cells.macrophages.density=0/mm^3", "cells.macrophages.recruitment=0/mm^3/h")
    series = runs("human-2d", *none)[0].series
    assert series["damaged_mm3"].max() > 1.5 * series["damaged_mm3"][0]
    assert series["healed"][-1] < 0.6
