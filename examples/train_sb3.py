"""Train with Stable-Baselines3's PPO, and save a .zip that plays wherever an agent can."""

import argparse
from contextlib import nullcontext

from stable_baselines3 import PPO
from stable_baselines3.common.logger import KVWriter, configure

from astorids_gym.envs.sb3 import SB3VecEnv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--samples", type=int, default=3_000_000)
parser.add_argument("--out", default="runs/sb3.zip")
parser.add_argument("--mlflow", metavar="URI", help="log to this store, such as sqlite:///runs/mlflow.db")
arguments = parser.parse_args()

# With per_seat every ship is an environment, so one small policy learns from all five.
env = SB3VecEnv(matches=64, per_seat=True, repeat=3, opponent="bots")
model = PPO("MlpPolicy", env, n_steps=64, batch_size=2048, n_epochs=2, learning_rate=1e-3, seed=0)
model.set_logger(configure(format_strings=["stdout"]))

tracking = nullcontext()
if arguments.mlflow:
    import mlflow

    class MLflowWriter(KVWriter):
        def write(self, key_values, key_excluded, step=0):
            mlflow.log_metrics({key: float(value) for key, value in key_values.items()}, step)

    model.logger.output_formats.append(MLflowWriter())
    mlflow.set_tracking_uri(arguments.mlflow)
    mlflow.set_experiment("astorids")
    tracking = mlflow.start_run()

with tracking:
    model.learn(arguments.samples)
model.save(arguments.out)
print(f"Try it: astorids evaluate {arguments.out}")
