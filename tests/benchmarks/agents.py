"""How well and how quickly the agents learn. The race needs the benchmarks extra.

Usage: python -m tests.benchmarks.agents [PART...]
"""

import random
import sys
from statistics import median
from time import perf_counter

from explorer.core.jobs import prepare_for_training
from explorer.data.games.maze import random_maze
from explorer.interop.catalog import CATALOG
from tests.benchmarks.command import SEEDS, learn, run_parts
from tests.helpers import run_to_end, trainer_for, with_hparams
from tests.tasks.test_agents import breadth_first, in_maze, moves_taken

PASS_MARK, EPISODES = 475, 20


def our_time_to_pass(seed):
    """Both are evaluated about 20 times over their recipe's length, and the clock stops meanwhile."""
    trainer, spent = trainer_for(with_hparams(CATALOG["dqn"].project, seed=seed)), 0
    while not trainer.done:
        start = perf_counter()
        for _ in range(300):
            trainer.step()
        spent += perf_counter() - start
        if trainer.task.evaluate("test", lambda: None).metrics["return"] >= PASS_MARK:
            return spent
    return float("inf")


def their_time_to_pass(seed):
    """With the CartPole settings of RL Baselines3 Zoo."""
    import gymnasium
    from stable_baselines3 import DQN
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor

    model = DQN(
        "MlpPolicy", "CartPole-v1", learning_rate=2.3e-3, batch_size=64, buffer_size=100_000, learning_starts=1000,
        gamma=0.99, target_update_interval=10, train_freq=256, gradient_steps=128, exploration_fraction=0.16,
        exploration_final_eps=0.04, policy_kwargs={"net_arch": [256, 256]}, seed=seed, device="cpu",
    )  # fmt: skip
    judge, spent, passed, start = Monitor(gymnasium.make("CartPole-v1")), 0, False, perf_counter()

    def goes_on(*_):
        nonlocal spent, passed, start
        if model.num_timesteps % 2560 == 1 or model.num_timesteps == 50_000:
            spent += perf_counter() - start
            passed, start = evaluate_policy(model, judge, EPISODES)[0] >= PASS_MARK, perf_counter()
        return not passed

    model.learn(50_000, callback=goes_on)
    return spent if passed else float("inf")


def sweep():
    prepare_for_training()
    times = [(our_time_to_pass(seed), their_time_to_pass(seed)) for seed in SEEDS]
    ours, theirs = zip(*times, strict=True)
    for name, seconds in (("dqn", ours), ("Stable-Baselines3", theirs)):
        print(f"{name} first passes after {', '.join(f'{each:.1f}' for each in seconds)} s")
    print(f"{median(theirs) / median(ours):.1f} times as fast, by the medians")


def mazes():
    found = 0
    for maze in (random_maze(random.Random(seed)) for seed in range(10)):
        project = in_maze(CATALOG["q-table"].project, maze)
        found += moves_taken(project.using(run_to_end(project))) == breadth_first(maze)
    print(f"q-table takes a shortest path in {found} of 10 random mazes")


def switches():
    for setting in ("replay", "target_network"):
        learn("dqn", "--set", f"{setting}=off")


PARTS = {
    "cartpole": lambda: learn("dqn", seeds=range(10)),
    "race": sweep,
    "mazes": mazes,
    "pixels": lambda: learn("dqn-pixels"),
    "policy": lambda: learn("policy-gradient"),
    "switches": switches,
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
