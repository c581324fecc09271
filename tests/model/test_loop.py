"""What a run learns from the data: timing, decay, and how far to trust other evidence."""

import numpy as np
import pandas as pd
import pytest
from made_data import DRIVEN, LISTED, driven, pairs, trailing
from scipy.stats import spearmanr

import grn
from grn.simulation import _Network

TARGETS = [f"T{number}" for number in range(15)]


@pytest.fixture(scope="module")
def experiment():
    return grn.simulate(70, 6, 15, seed=1, knockouts=True)


@pytest.fixture(scope="module")
def plain(experiment):
    return grn.infer(experiment.expression)


def test_the_default_is_far_better_than_the_lagged_design(experiment, plain):
    gold, lagged = experiment.gold_standard(), grn.infer(experiment.expression, design="lagged")
    assert grn.score(plain, gold).aupr > 1.8 * grn.score(lagged, gold).aupr
    assert plain.chosen["push_window"] == 350


def test_slower_targets_get_a_longer_half_life():
    fast, slow = (grn.infer(driven(trailing(h)), regulators=LISTED) for h in (1, 5))
    assert 2.5 * fast.chosen["half_life"] < slow.chosen["half_life"]
    assert pairs(fast.edges[:15]) == pairs(slow.edges[:15]) == DRIVEN
    assert slow.edges[:15].direction_known.all()


def test_targets_that_answer_the_last_sample_get_a_dead_time_of_one_step():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(8, 20, 20))  # series x times x genes, the first five regulating
    levels[:, 1:, 5:] = 0.5 * levels[:, 1:, 5:] + np.repeat(levels[:, :-1, :5], 3, axis=2)
    table = pd.DataFrame(8 + levels.reshape(160, 20), columns=[*LISTED, *TARGETS])
    table = table.assign(series=np.repeat(np.arange(8), 20), time=np.tile(10 * np.arange(20), 8))
    network = grn.infer(table, scale="log")
    assert network.chosen["dead_time"] == 10
    assert network.chosen["removed_variance"] < 0.05  # a regulon is no technical factor
    assert pairs(network.edges[:15]) == DRIVEN


def test_a_small_network_gives_each_target_its_own_half_life():
    def respond(paths):
        return np.where(np.arange(15) < 9, trailing(1)(paths), trailing(3)(paths))

    half_lives = grn.infer(driven(respond), regulators=LISTED).targets.half_life
    fast, slow = ([f"T{n}" for n in numbers] for numbers in (range(9), range(9, 15)))
    assert half_lives[slow].median() >= 2 * half_lives[fast].median()


def test_instant_regulation_leaves_direction_to_the_list_of_regulators():
    table = driven(lambda paths: paths)
    unlisted = grn.infer(table)
    assert unlisted.chosen["timing"] == "same-time"
    assert not unlisted.edges.direction_known.any()
    listed = grn.infer(table, regulators=LISTED)
    assert pairs(listed.edges[:15]) == DRIVEN
    assert (listed.edges.direction_known == listed.edges.target.str.startswith("T")).all()


def test_knockouts_are_named_as_evidence(experiment):
    network = grn.infer(experiment.expression, knockouts=experiment.knockouts)
    assert network.selected.evidence.str.contains("knockout").mean() > 0.5


def test_missing_cells_cost_little(experiment, plain):
    table = experiment.expression.copy()
    genes = table.columns[2:]
    table[genes] = table[genes].mask(np.random.default_rng(0).random(table[genes].shape) < 0.1)
    gold = experiment.gold_standard()
    assert grn.score(grn.infer(table), gold).aupr > 0.85 * grn.score(plain, gold).aupr


def test_dream4_meets_its_floors(shared):
    for size, floor in (10, 0.77), (100, 0.58):
        names = [f"{shared}/dream4/insilico_size{size}_{n}_" for n in range(1, 6)]
        scores = [grn.score(grn.infer(f"{n}timeseries.tsv"), f"{n}goldstandard.tsv") for n in names]
        assert np.mean([score.aupr for score in scores]) > floor


@pytest.mark.parametrize(("name", "floor"), [("bsubtilis", 0.175), ("yeast_rapamycin", 0.355)])
def test_real_data_meet_their_floors(shared, name, floor):
    folder = shared / "real" / name
    regulators = next(folder.glob("regulators.txt"), None)
    network = grn.infer(folder / "timeseries.tsv", regulators=regulators)
    assert network.chosen["hidden_factor_share"] > 0.5
    assert "common cause" in network.notes[-1]
    assert grn.score(network, folder / "goldstandard.tsv").aupr > floor


@pytest.mark.parametrize(
    "protocol", [{"seed": 2, "push": "none"}, {"seed": 0, "times": 12.5 * np.arange(41)}]
)
def test_scattered_starts_and_a_dense_clock_do_not_mislead_the_kinetics(protocol):
    experiment = grn.simulate(**protocol)
    network = grn.infer(experiment.expression)
    assert network.chosen["half_life"] > 25  # the simulator's least
    assert grn.score(network, experiment.gold_standard()).aupr > 0.55


def test_each_target_has_its_own_half_life_among_many_regulators(experiment, plain):
    true = np.log(2) / _Network(70, np.random.default_rng(1).spawn(3)[0], False).decay.ravel()
    fitted = plain.targets.half_life[experiment.expression.columns[2:]]
    assert spearmanr(fitted, true).statistic > 0.5


@pytest.mark.usefixtures("few_decoys")
def test_a_direction_is_known_only_if_the_data_prefer_it_to_the_reverse():
    def respond(paths):
        return np.where(np.arange(15) < 12, trailing(2)(paths), paths)

    edges = grn.infer(driven(respond)).edges.query("probability > 0.5")
    at_once = edges.target.isin(["R4", "T12", "T13", "T14"])
    assert at_once.any() and not edges.direction_known[at_once].any()
    assert set() < pairs(edges[edges.direction_known]) <= DRIVEN


def test_repression_is_selected_as_readily_as_activation():
    table = driven(trailing(1))
    flipped = table.assign(**-table.filter(like="T"))
    up, down = (grn.infer(each, regulators=LISTED).selected for each in (table, flipped))
    up, down = (each[each.target.str.startswith("T")] for each in (up, down))
    assert pairs(up) == pairs(down) == DRIVEN
    assert (up.effect > 0).all() and (down.effect < 0).all()
    assert down.score.median() == pytest.approx(up.score.median(), rel=0.1)


def test_knockouts_raise_the_accuracy_and_are_named_as_evidence(experiment, plain):
    gold = experiment.gold_standard()
    network = grn.infer(experiment.expression, knockouts=experiment.knockouts)
    assert grn.score(network, gold).aupr > grn.score(plain, gold).aupr + 0.05
    assert len(network.selected) > len(plain.selected)
    assert network.selected.evidence.str.contains("knockout").mean() > 0.5
