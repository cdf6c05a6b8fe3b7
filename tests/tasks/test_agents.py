import random
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.games.environments import MazeEnvironment, Paddle
from explorer.data.games.game import Game
from explorer.data.games.maze import GOAL, MOVES, SIDE, START, WALL, Maze, random_maze
from explorer.data.games.rules import GAMES
from explorer.interop.catalog import CATALOG
from explorer.project.comparing import with_network_of
from explorer.tasks.reinforcement.frames import Player, action_for
from explorer.tasks.reinforcement.replay import Replay
from explorer.tasks.reinforcement.rollout import Rollout
from tests.helpers import interrupted, run_to_end, same_weights, steps, trained_on, trainer_for


def one_step(ended):
    replay = Replay(100, 1, np.zeros(4, np.float32), 1)
    replay.see([np.zeros(4)], [0], [False])
    replay.did(0, 0, 1, ended)
    replay.see([np.ones(4)], [1], [True])
    return replay.draw(1, None, n_step=3, discount=0.9)


@pytest.mark.parametrize(("ended", "target"), [(False, 19), (True, 1)])
def test_running_out_of_time_is_not_the_end_of_the_world(ended, target):
    task = trainer_for(steps(CATALOG["dqn"].project, 1, target_network=False)).task
    last = task.network.layers[-2]
    last.weight.data.zero_()
    last.bias.data = torch.tensor([5.0, 20.0])
    assert task.targets(one_step(ended)).item() == pytest.approx(target)


def test_cartpoles_time_limit_does_not_count_as_an_end():
    game = Game("cartpole", Maze())
    game.reset(0)
    while not game.is_over:
        outcome = game.act(int(game.frame @ [0.1, 0.5, 10, 2] > 0))
    assert (game.score, outcome.ended) == (500, False)


def test_double_q_learning_lets_the_network_choose_and_the_copy_value():
    targets = []
    for double in (True, False):
        task = trainer_for(steps(CATALOG["dqn"].project, 1, double=double)).task
        for network, values in ((task.network, [9.0, 1.0]), (task._target_network, [10.0, 20.0])):
            network.layers[-2].weight.data.zero_()
            network.layers[-2].bias.data = torch.tensor(values)
        targets.append(task.targets(one_step(False)).item())
    assert targets == pytest.approx([10, 19])


def test_replay_gives_back_what_was_played_though_it_holds_each_frame_once():
    game, rng, played = Game("paddle", Maze()), np.random.default_rng(0), {}
    game.reset(0)
    replay = Replay(300, 1, game.frame, stack=4)
    replay.see([game.frame], [0], [False])
    for turn in range(700):
        if game.is_over:
            game.reset(turn)
        else:
            before, action = game.observation, int(rng.integers(3))
            replay.did(0, action, *(outcome := game.act(action)))
            played.setdefault((before.tobytes(), action), []).append((game.observation.tobytes(), *outcome))
        replay.see([game.frame], [game.age], [game.is_over])
    for before, action, reward, after, discount in zip(*replay.draw(2000, rng, 1, 0.9), strict=True):
        assert (after.tobytes(), reward, discount == 0) in played[before.tobytes(), action]
    assert replay.state()["frames"].nbytes == 300 * 24 * 24


def test_looking_ahead_adds_up_rewards_and_stops_at_an_episodes_end():
    replay = Replay(100, 1, np.zeros(1, np.float32), 1)
    for turn in range(4):
        replay.see([[turn]], [turn], [False])
        replay.did(0, 0, turn + 1, ended=turn == 3)
    replay.see([[4]], [4], [True])
    drawn = replay.draw(50, np.random.default_rng(0), n_step=3, discount=0.5)
    found = set(zip(drawn.observations[:, 0], drawn.rewards, drawn.later[:, 0], drawn.discounts, strict=True))
    assert found == {(0, 1 + 1 + 0.75, 3, 0.125), (1, 2 + 1.5 + 1, 4, 0), (2, 3 + 2, 4, 0), (3, 4, 4, 0)}


def breadth_first(maze):
    frontier, seen, length = {maze.find(START)}, set(), 0
    while maze.find(GOAL) not in frontier:
        seen, length = seen | frontier, length + 1
        frontier = {
            (y + down, x + across)
            for y, x in frontier
            for down, across in MOVES.values()
            if maze[y + down, x + across] != WALL
        } - seen
    return length


def in_maze(project, maze):
    return replace(project, drawing=replace(project.drawing, maze=maze))


def moves_taken(project):
    performance = Rollout("maze", project.drawing.maze)
    while not (moment := performance.advance(project, Player.AGENT)).is_over:
        assert moment.table.shape == (SIDE, SIDE, 4)
    return moment.age


@pytest.mark.parametrize("seed", range(2))
def test_the_q_table_finds_a_shortest_path(seed):
    maze = random_maze(random.Random(seed))
    assert moves_taken(trained_on(in_maze(CATALOG["q-table"].project, maze), "maze")) == breadth_first(maze)


def test_a_network_can_be_given_the_same_maze():
    project = replace(
        with_network_of(CATALOG["q-table"].project, CATALOG["dqn"].project), hparams=CATALOG["dqn"].hparams
    )
    maze = random_maze(random.Random(0))
    assert moves_taken(trained_on(in_maze(project, maze), "maze", length=1500)) < 2 * breadth_first(maze)


def test_a_maze_without_a_way_through_is_refused():
    with pytest.raises(UserError, match="no way from the start to the goal"):
        run_to_end(in_maze(CATALOG["q-table"].project, Maze().with_cell((0, 1), WALL).with_cell((1, 0), WALL)))


@pytest.mark.parametrize(("name", "length"), [("dqn", 1000), ("policy-gradient", 30)])
def test_an_agent_learns_to_hold_the_pole_far_longer_than_chance(name, length):
    run = run_to_end(steps(CATALOG[name].project, length))
    assert run.test.metrics["return"] > 120
    assert {f"training {each}" for each in run.task.plotted(run.hparams, run.data)} <= run.curves.keys()


@pytest.mark.parametrize(("name", "length"), [("dqn", 90), ("dqn-pixels", 40), ("policy-gradient", 4)])
def test_a_stopped_saved_and_continued_agent_equals_an_unbroken_one(name, length, tmp_path):
    project = steps(CATALOG[name].project, length, target_interval=7)
    resumed = interrupted(project, length // 2, tmp_path / "half.nnx")
    assert same_weights(resumed.checkpoint.weights, run_to_end(project).checkpoint.weights)


def test_atari_trains_saves_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setitem(GAMES, "pong", GAMES["pong"]._replace(longest=20))
    project = steps(CATALOG["dqn-atari"].project, 8, num_envs=2, batch_size=4, memory=1000)
    assert project.plan.parameters == 1_687_206
    resumed = interrupted(project, 4, tmp_path / "pong.nnx")
    assert resumed.checkpoint.task["frames"].shape[1:] == (2, 84, 84)
    assert same_weights(resumed.checkpoint.weights, run_to_end(project).checkpoint.weights)


@pytest.mark.parametrize("source", GAMES)
def test_the_spelt_out_games_are_as_their_environments_say(source):
    game = Game(source, Maze(), shown=True)
    assert game.schema(source) == sources.schema_of(source) and game.action_count == len(game.rules.actions)
    if game.rules.is_atari:
        assert [name.lower() for name in game.environment.unwrapped.get_action_meanings()] == list(game.rules.actions)


@pytest.mark.filterwarnings("ignore:.*Not able to test")
@pytest.mark.parametrize("environment", [Paddle(), MazeEnvironment(Maze(), True)])
def test_our_environments_follow_gymnasiums_rules(environment):
    check_env(environment)


@pytest.mark.parametrize("name", ["Acrobot-v1", "frozenlake-v1", "Blackjack-v1"])
def test_any_installed_environment_can_be_named_and_watched(name):
    project = trained_on(CATALOG["dqn"].project, name, length=3)
    assert Rollout(project.data.source, Maze()).advance(project, Player.AGENT).picture.shape[0] == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [("Pendulum-v1", "fixed list of actions"), ("CartPole-v7", "Try CartPole-v0 and"), ("this:Zen-v0", "There is no")],
)
def test_other_names_are_refused_and_import_nothing(name, message):
    with pytest.raises(UserError, match=message):
        sources.load(name)
    assert "this" not in sys.modules


def test_keys_become_actions():
    pong, cart = GAMES["pong"].actions, GAMES["cartpole"].actions
    assert [pong[action_for(keys, pong)] for keys in ({"up", "fire"}, {"left"}, ())] == ["rightfire", "left", "noop"]
    assert [action_for(keys, cart) for keys in ({"right"}, {"1"}, ())] == [1, 0, None]
