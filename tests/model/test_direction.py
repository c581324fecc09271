import numpy as np
import pytest
from made_data import expression_for, kinetic_design

from grn import constants
from grn.model.direction import lead_scores


def test_the_lead_is_williams_test_on_the_residual_with_the_edge_put_back():
    rng, samples = np.random.default_rng(0), np.array([30.0, 12.0])
    expression = expression_for(rng.normal(size=(30, 4)).cumsum(axis=0), [np.arange(15.0)] * 2)
    problems = kinetic_design(expression).build(np.arange(2))
    regulators = np.array([[1, 2, 3], [0, 2, 3]])
    residuals, coefficients = rng.normal(size=(2, 30)), rng.normal(0, 0.1, (2, 3, problems.width))
    leads = lead_scores(problems, residuals, samples, coefficients, regulators)
    for (target, slot), regulator in np.ndenumerate(regulators):
        own = problems.gram.columns.reshape(4, problems.width, 30)[regulator]
        response = residuals[target] + coefficients[target, slot] @ own
        three = np.array([response, own[0], problems.backwards()[regulator]])
        three *= (np.sign(three @ response) / np.linalg.norm(three, axis=1))[:, None]
        r = three @ three.T
        variance = 2 * np.linalg.det(r) + ((r[0, 1] + r[0, 2]) / 2) ** 2 * (1 - r[1, 2]) ** 3
        variance = variance / (samples[target] * (1 + r[1, 2])) + constants.DIRECTION_SLACK**2
        expected = (r[0, 1] - r[0, 2]) / np.sqrt(variance)
        assert leads[target, slot] == pytest.approx(expected)
