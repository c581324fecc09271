import numpy as np
import pandas as pd
import pytest

import grn
from grn import InputError


def levels(simulation, series):
    values = simulation.expression.iloc[:, 2:].to_numpy(float)
    return values.reshape(series, -1, values.shape[1])


@pytest.mark.parametrize("genes", [2, 3, 10, 300])
def test_the_network_is_sparse_signed_and_the_same_under_any_protocol(genes):
    truth = grn.simulate(genes, 1, 2).truth
    assert (truth.regulator != truth.target).all()
    assert not truth.duplicated(["regulator", "target"]).any()
    assert genes <= len(truth) <= 3 * genes
    assert set(truth.sign) <= {-1, 1}
    pd.testing.assert_frame_equal(truth, grn.simulate(genes, 2, 3, push="none", counts=True).truth)


def test_a_few_hubs_hold_many_edges():
    out_degrees = grn.simulate(300, 1, 2).truth.regulator.value_counts()
    assert out_degrees.head(5).sum() > 0.25 * out_degrees.sum()


def test_the_seed_decides_everything():
    first, again, other = (grn.simulate(10, seed=seed).expression for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_knockout_moves_its_targets_against_the_sign_of_the_edge():
    simulation = grn.simulate(knockouts=True)
    change = (simulation.knockouts - simulation.knockouts.median()).set_axis(
        simulation.knockouts.columns
    )
    moves = [change.at[edge.regulator, edge.target] for edge in simulation.truth.itertuples()]
    assert np.mean(np.sign(moves) == -simulation.truth.sign) > 0.85
    assert (np.diag(simulation.knockouts) == 0).all()


def test_a_push_ends_halfway_or_never_and_without_one_the_start_is_scattered():
    half, endless, none = (
        levels(grn.simulate(push=push), 10) for push in ("half", "endless", "none")
    )
    np.testing.assert_array_equal(half[:, :11], endless[:, :11])
    assert not np.array_equal(half[:, 11], endless[:, 11])
    half, endless, none = (each.std(axis=0).mean(axis=1) for each in (half, endless, none))
    assert half[0] < half[20] < half[10] <= endless[20]  # some series settle in another state
    assert none[0] > max(3 * half[0], none[20])


def test_replicates_measure_one_path_and_are_not_paired_by_number():
    simulation = grn.simulate(50, 1, 40, replicates=2)
    assert (simulation.expression.groupby("time").size() == 2).all()
    values = levels(simulation, 1)[0]
    differences = values[::2] - values[1::2]
    assert abs(np.corrcoef(differences[1:].ravel(), differences[:-1].ravel())[0, 1]) < 0.1


def test_counts_are_overdispersed_integers_at_unequal_depths():
    counts = grn.simulate(200, 1, 2, replicates=50, counts=True).expression.iloc[:50, 2:]
    assert (counts.dtypes == np.int64).all()
    depth = counts.sum(axis=1)
    assert depth.max() > 3 * depth.min()
    levelled = counts.div(depth / depth.mean(), axis=0)
    dispersion = (levelled.var() - levelled.mean()) / levelled.mean() ** 2
    assert dispersion.median() == pytest.approx(0.02, rel=0.25)


def test_clocks():
    def clock(**options):
        return grn.simulate(5, 1, 4, **options).expression.time.tolist()

    assert clock() == [0, 50, 100, 150]
    assert clock(uneven=True) == [0, 12, 62, 150]
    assert clock(times=[0, 0.5, 700]) == [0, 0.5, 700]


@pytest.mark.parametrize(
    "options",
    [
        {"genes": 1},
        {"series": 0},
        {"points": 2.5},
        {"seed": -1},
        {"push": "twice"},
        {"times": [0, 0]},
        {"times": [0, np.inf]},
        {"times": [0, 1], "uneven": True},
        {"genes": 10**12},
    ],
)
def test_impossible_experiments_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        grn.simulate(**options)


@pytest.mark.parametrize("options", [{}, {"replicates": 3, "counts": True}, {"uneven": True}])
def test_the_files_read_back_as_what_was_simulated(tmp_path, options):
    simulation = grn.simulate(12, 3, 5, knockouts=True, **options)
    series, gold, signed, knockouts = simulation.write(tmp_path / "new")
    course = grn.read_expression(series, knockouts=knockouts)
    expected = grn.read_expression(simulation.expression, knockouts=simulation.knockouts)
    np.testing.assert_allclose(course.values, expected.values)
    np.testing.assert_array_equal(course.times, expected.times)
    perfect = simulation.truth.rename(columns={"sign": "effect"}).assign(score=1.0)
    assert grn.score(perfect, gold).aupr == 1
    assert grn.score(perfect, gold).candidates == 12 * 11
    assert grn.score(perfect, signed).sign_accuracy == 1


def test_writing_replaces_only_untouched_files_of_its_own(tmp_path):
    grn.simulate(5).write(tmp_path)
    series, gold, _ = grn.simulate(6).write(tmp_path)
    written = series.read_text()
    assert "G6" in written
    gold.write_text("mine")
    with pytest.raises(InputError, match=r"goldstandard\.tsv is in the way"):
        grn.simulate(7).write(tmp_path)
    assert (gold.read_text(), series.read_text()) == ("mine", written)
