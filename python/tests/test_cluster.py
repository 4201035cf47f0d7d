import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

from gradlaw import GradlawRegressor


def front(n_jobs):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 5, (300, 2))
    y = X[:, 0] / (1.7 + X[:, 1]) + rng.normal(0, 0.01, 300)
    return GradlawRegressor(max_time=3600, patience=1, n_searches=4, n_jobs=n_jobs).fit(X, y).front_


@pytest.fixture(scope="module")
def alone():
    return front(n_jobs=1)


def test_two_dask_workers_give_what_one_process_does_even_if_one_dies(alone):
    def on_cluster():
        with joblib.parallel_config(backend="dask"):
            return front(n_jobs=None)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ThreadPoolExecutor() as threads:
        pids = client.run(os.getpid)
        result = threads.submit(on_cluster)
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not result.done(), "no worker was given a search"
            time.sleep(0.01)
        os.kill(pids[busy[0]], signal.SIGKILL)
        assert result.result(timeout=600).equals(alone)


def test_local_processes_give_what_one_process_does(alone):
    assert front(n_jobs=2).equals(alone)
    assert alone.query("chosen")["r2"].item() > 0.99
