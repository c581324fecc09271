"""Task functions, in a module of their own so that other processes can import them."""

import os
import time

import numpy as np
from threadpoolctl import threadpool_info


def draw(shared, task):
    return {"value": shared["matrix"] @ np.random.default_rng(task).normal(size=50)}


def draw_slowly(shared, task):
    time.sleep(0.02)
    return draw(shared, task) | {"pid": np.array(os.getpid())}


def fail_on_three(shared, task):
    if task == 3:
        raise ZeroDivisionError("task three")
    return {"value": np.array(task)}


def blas_threads(shared, task):
    libraries = [each for each in threadpool_info() if each["user_api"] == "blas"]
    return {"threads": np.array([each["num_threads"] for each in libraries])}


SHARED = {"matrix": np.random.default_rng(0).normal(size=(7, 50))}


def assert_drawn(results, count):
    expected = [draw(SHARED, task)["value"] for task in range(count)]
    np.testing.assert_array_equal([result["value"] for result in results], expected)
