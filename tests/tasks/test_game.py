import random

import pytest

from explorer.tasks.classification.game import BEATS, Match


def frame(label, sure=0.9):
    return dict.fromkeys(["Rock", "paper", "scissors", "none"], (1 - sure) / 3) | {label: sure}


def played(match, frames):
    match.begin_round()
    return match.settle(frames)


def test_the_computers_move_does_not_depend_on_yours():
    def moves(yours):
        match = Match(99, random.Random(1))
        return [played(match, [frame(yours)]).computers for _ in range(30)]

    assert moves("paper") == moves("scissors") and set(moves("paper")) == set(BEATS)


def test_rounds_are_scored_until_the_match_is_decided():
    match, outcomes = Match(5, random.Random(2)), []
    while not match.is_over:
        last = played(match, [frame("Rock")])
        assert last.outcome == {"scissors": "win", "paper": "lose", "rock": "draw"}[last.computers]
        outcomes.append(last.outcome)
    assert (match.yours, match.computers) == (outcomes.count("win"), outcomes.count("lose"))
    assert max(match.yours, match.computers) == 3


@pytest.mark.parametrize(
    ("labels", "outcome"), [(["none"] * 4 + ["paper"], "no hand"), (["paper", "Rock", "paper", "scissors"], "unsure")]
)
def test_an_empty_scene_or_a_wavering_hand_is_not_scored(labels, outcome):
    match = Match(1)
    assert played(match, list(map(frame, labels))).outcome == outcome
    assert (match.yours, match.computers) == (0, 0)


def test_one_misread_frame_does_not_change_the_move():
    assert played(Match(1), [frame("paper")] * 4 + [frame("Rock", 1)]).yours == "paper"
