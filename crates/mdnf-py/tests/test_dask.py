import os

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster

import mdnf.dask
from mdnf import DNFClassifier
from mdnf.fourier import Accumulator


@pytest.fixture(scope="module", autouse=True)
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        yield client


def test_counts_of_an_array_equal_those_of_one_process(planted):
    _, X, y = planted
    lazy = mdnf.dask.accumulate(da.from_array(X, (170, 8)), da.from_array(y, 999), 3)
    assert lazy.compute() == Accumulator(21, 3).add(X, y)


def test_counts_of_a_frame_keep_names_and_allow_empty_partitions(planted):
    _, X, y = planted
    frame = pd.DataFrame(X).add_prefix("f").assign(label=y, row=range(len(y)))
    spread = dd.from_pandas(frame, npartitions=5).query("row >= 1000").drop(columns="row")
    found = mdnf.dask.accumulate(spread, "label", 2).compute()
    expected = Accumulator(frame.columns[:21], 2).add(X[1000:], y[1000:])
    assert found == expected
    assert found.fourier().top(2) == expected.fourier().top(2)


def test_predictions_equal_those_of_one_process(planted, loans):
    for (X, y), spread in [
        (planted[1:], da.from_array(planted[1], (700, 8))),
        (loans, dd.from_pandas(loans[0], npartitions=3)),
    ]:
        model = DNFClassifier().fit(X, y)
        np.testing.assert_array_equal(mdnf.dask.predict(model, spread).compute(), model.predict(X))
        chances = mdnf.dask.predict_proba(model, spread).compute()
        np.testing.assert_array_equal(chances, model.predict_proba(X))


def test_counts_survive_the_loss_of_a_worker(planted, client, tmp_path):
    _, X, y = planted
    workers = set(client.run(os.getpid).values())

    def end_a_worker_once(block):
        """The first worker to reach its fifth block dies, with the counts that it holds."""
        with (tmp_path / str(os.getpid())).open("a") as log:
            blocks = log.tell() + log.write(".")
        if blocks == 5:
            try:
                (tmp_path / "lost").touch(exist_ok=False)
            except FileExistsError:
                return block
            os._exit(1)
        return block

    spread = da.from_array(X, (100, 21)).map_blocks(end_a_worker_once, meta=X[:0])
    assert mdnf.dask.accumulate(spread, y, 3).compute() == Accumulator(21, 3).add(X, y)
    assert (tmp_path / "lost").exists()
    assert len(workers - set(client.run(os.getpid).values())) == 1
