from importlib.util import find_spec

import pytest


class Store:
    def __init__(self, uri):
        self.uri = uri

    def runs(self):
        import mlflow

        client = mlflow.MlflowClient(self.uri)
        return client.search_runs([client.get_experiment_by_name("astorids").experiment_id])


@pytest.fixture
def mlflow_store(needs, tmp_path_factory, monkeypatch):
    """A local MLflow database. Its tables take seconds to make, so the tests share them."""
    needs(find_spec("mlflow"), "the mlflow extra")
    store = Store(f"sqlite:///{(tmp_path_factory.getbasetemp() / 'mlflow.db').as_posix()}")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    return store
