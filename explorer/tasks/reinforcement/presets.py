"""Networks that learn by playing."""

from explorer.data.sources import schema_of
from explorer.graph.model import Graph
from explorer.graph.sketch import chain
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU, Tanh
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.shaping import Flatten
from explorer.tasks.reinforcement import AgentSettings

_MAZE, _CARTPOLE, _PADDLE, _PONG = map(schema_of, ("maze", "cartpole", "paddle", "pong"))
_PLAIN_STEPS = AgentSettings(optimizer="none", learning_rate=1, schedule="constant", batch_size=1)
_WATKINS = _PLAIN_STEPS.changed(replay=False, target_network=False, n_step=1, num_envs=1)
"""Q-learning as it was first described: one move, then one update."""
_DEEP = AgentSettings(unit="steps", optimizer="adam", exploration_fraction=0.1, num_envs=4)


def q_table() -> Graph:
    """The maze's Q-table, as one dense layer without a bias."""
    return chain(Input(shape=_MAZE.shape), Dense(units=4, bias=False), Output())


def dqn() -> Graph:
    """A dense Q-network for CartPole."""
    return chain(Input(shape=_CARTPOLE.shape), *(Dense(units=128), ReLU()) * 2, Dense(units=2), Output())


def dqn_pixels() -> Graph:
    """A small convolutional Q-network for the paddle game's pixels."""
    return chain(
        Input(shape=_PADDLE.shape),
        *(Conv2d(filters=16, kernel=4, stride=2, padding=1), ReLU(), Conv2d(filters=32, stride=2), ReLU()),
        *(Flatten(), Dense(units=128), ReLU(), Dense(units=3), Output()),
    )


def dqn_atari() -> Graph:
    """The convolutional Q-network of the DQN paper, for Pong."""
    convolutions = (
        Conv2d(filters=filters, kernel=kernel, stride=stride, padding=0)
        for filters, kernel, stride in ((32, 8, 4), (64, 4, 2), (64, 3, 1))
    )
    trunk = (layer for convolution in convolutions for layer in (convolution, ReLU()))
    return chain(Input(shape=_PONG.shape), *trunk, Flatten(), Dense(units=512), ReLU(), Dense(units=6), Output())


def policy() -> Graph:
    """A policy network for CartPole."""
    return chain(Input(shape=_CARTPOLE.shape), Dense(units=64), Tanh(), Dense(units=2), Output())


PRESETS = (
    Preset(
        "q-table",
        "Q-table",
        "Agents",
        1989,
        "Watkins",
        "Finds its way through a maze that you draw.",
        "The table holds a worth for every cell and move. After each move, that entry is nudged towards the reward "
        "plus the best worth in the cell that it reached. The table is a dense layer here: one input is on for each "
        "cell, so each weight is one entry, and a plain gradient step is exactly Watkins's rule.",
        "Watch the worth spread back from the goal. Then block its path, or lower the discount while it learns.",
        q_table,
        _MAZE,
        _WATKINS.changed(length=12_000, unit="steps", discount=0.95, exploration=0.5, exploration_fraction=0),
    ),
    Preset(
        "dqn",
        "Deep Q-network",
        "Agents",
        2013,
        "Mnih and others",
        "Learns to balance a pole, in seconds.",
        "A network stands in for the table, so states that it never met get a worth too. That is unstable, since each "
        "step also moves the targets. Replay mixes old steps in, a target network holds the targets still, and double "
        "Q-learning keeps lucky errors from being taken for the best action.",
        "Sweep Replay, then Target network, on against off.",
        dqn,
        _CARTPOLE,
        _DEEP.changed(length=6000, learning_rate=0.006, batch_size=128, exploration=0.3, n_step=10, target_interval=30),
    ),
    Preset(
        "dqn-pixels",
        "DQN from pixels",
        "Agents",
        2013,
        "After Mnih and others",
        "Learns a paddle game from the screen alone.",
        "Nobody tells it where the ball is. It sees the last four frames, from which convolutions work out where "
        "things are heading, and it holds each action for two.",
        "On the Play page, take the keys and try to beat it.",
        dqn_pixels,
        _PADDLE,
        _DEEP.changed(length=6000, learning_rate=0.001, discount=0.95, exploration_fraction=0.2, num_envs=8),
    ),
    Preset(
        "dqn-atari",
        "DQN for Atari",
        "Agents",
        2015,
        "Mnih and others, at DeepMind",
        "The network that played Atari games like a person.",
        "One network and one setup learnt many games from 84×84 grey frames. The first paper, from 2013, gives these "
        "scores for random play, DQN and a person: Beam Rider 354, 4,092, 7,456; Breakout 1.2, 168, 31; Pong "
        "−20.4, 20, −3; Space Invaders 179, 581, 3,690. This is the larger network of 2015, with Adam and a "
        "tenth of the memory. It needs the ale-py package, and hours.",
        "Look at the time estimate before you start. Stop, save and continue whenever you like.",
        dqn_atari,
        _PONG,
        _DEEP.changed(length=2_500_000, batch_size=32, learning_rate=0.0001, schedule="constant", clip=10).changed(
            exploration=0.01, target_interval=2000
        ),
    ),
    Preset(
        "policy-gradient",
        "Policy gradient",
        "Agents",
        1992,
        "Williams",
        "Learns what to do, without learning what it is worth.",
        "The outputs are the actions' probabilities. It plays some episodes, then makes those that were followed "
        "by more reward than usual likelier. There is no replay, since old episodes came from another policy.",
        "Watch the entropy fall as it makes up its mind.",
        policy,
        _CARTPOLE,
        AgentSettings(
            length=120, unit="steps", optimizer="adam", learning_rate=0.02, batch_size=2048, method="policy gradient"
        ),
    ),
)
