"""A run's options and metrics, copied to MLflow."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mlflow
import msgspec

from astorids_gym.core.errors import UsageError


def tracked(rows: Iterator[dict[str, Any]], options: msgspec.Struct, out: Path) -> Iterator[dict[str, Any]]:
    """Pass rows of metrics through, logging each. A resumed run goes on under the same MLflow run.

    The store is `MLFLOW_TRACKING_URI`, or else `mlflow.db` beside the run's folder.
    """
    store, remembered = out.resolve().parent / "mlflow.db", out / "mlflow_run_id"
    store.parent.mkdir(parents=True, exist_ok=True)
    mlflow.set_tracking_uri(os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{store.as_posix()}")
    try:
        mlflow.set_experiment("astorids")
        resumed = remembered.read_text() if remembered.exists() else None
        with mlflow.start_run(resumed, run_name=out.resolve().name) as run:
            if not resumed:
                mlflow.log_params(msgspec.structs.asdict(options))
            for row in rows:
                if not remembered.exists():
                    remembered.write_text(run.info.run_id)
                rates = {
                    f"win_rate/{spec.replace(':', '_')}": rate
                    for spec, rate in row.get("win_rates", {}).items()
                }
                mlflow.log_metrics(
                    {name: row[name] for name in row.keys() - {"win_rates"}} | rates, row["samples"]
                )
                yield row
    except mlflow.MlflowException as error:
        raise UsageError(f"MLflow refused the run: {error.message}") from None
