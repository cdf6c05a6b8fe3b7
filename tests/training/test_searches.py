import pytest
import torch

from explorer.core.errors import Cancelled
from explorer.training.objective import Objective
from explorer.training.searches import SEARCHES, conjugate_gradient, hessian_free
from tests.helpers import same_weights, steps, tiny_cnn, trainer_for


def least_squares(size, decay=0):
    """An objective's maker, its weights, and the exact answer."""
    generator = torch.Generator().manual_seed(0)
    inputs, targets = (torch.randn(40, width, generator=generator, dtype=torch.float64) for width in (size, 1))
    weights = torch.zeros(size, 1, dtype=torch.float64, requires_grad=True)
    exact = torch.linalg.solve(inputs.T @ inputs + decay * torch.eye(size), inputs.T @ targets).flatten()
    return lambda: Objective(
        [weights], lambda: [inputs @ weights], lambda out: (out[0] - targets).square().sum() / 2, decay
    ), exact


def minimise(search, make, rounds):
    carried = 1.0
    for _ in range(rounds):
        objective = make()
        found, carried = search(objective, carried)
        objective.move_to(found)
    return found


@pytest.mark.parametrize("decay", [0, 5])
@pytest.mark.parametrize("name", SEARCHES)
def test_it_finds_the_least_squares_solution(name, decay):
    make, exact = least_squares(6, decay)
    torch.testing.assert_close(minimise(SEARCHES[name], make, 40), exact, atol=1e-4, rtol=0)


def test_conjugate_directions_solve_four_unknowns_in_four_searches():
    make, exact = least_squares(4)
    torch.testing.assert_close(conjugate_gradient(make(), 0.02)[0], exact)


def test_an_undamped_newton_step_solves_a_linear_problem_at_once():
    make, exact = least_squares(6)
    torch.testing.assert_close(hessian_free(make(), 0)[0], exact)


@pytest.mark.parametrize("name", ["conjugate-gradient", "lbfgs", "hessian-free"])
def test_it_follows_rosenbrocks_valley_to_its_end(name):
    point = torch.tensor([-1.2, 1], dtype=torch.float64, requires_grad=True)

    def residuals():
        return [torch.stack([10 * (point[1] - point[0] ** 2), 1 - point[0]])]

    found = minimise(SEARCHES[name], lambda: Objective([point], residuals, lambda out: out[0].square().sum()), 100)
    assert found.tolist() == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize("name", SEARCHES)
def test_every_pass_has_the_same_dropout_and_statistics_change_once(name):
    searching, plain = (trainer_for(steps(tiny_cnn(), 9, optimizer=each, batch_size=32)) for each in (name, "sgd"))
    kept = []
    dropout = next(layer for layer in searching.task.network.layers if isinstance(layer, torch.nn.Dropout))
    dropout.register_forward_pre_hook(lambda *_: kept.append(torch.get_rng_state()))
    for trainer in (searching, plain):
        trainer.step()
    assert len(kept) > 2 and all(torch.equal(kept[0], each) for each in kept)
    torch.testing.assert_close(*(list(each.task.network.buffers()) for each in (searching, plain)))


def test_a_step_that_is_stopped_half_way_changes_nothing():
    trainer, passes = trainer_for(steps(tiny_cnn(), 9, optimizer="lbfgs", batch_size=32)), iter(range(3))

    def check():
        if next(passes, None) is None:
            raise Cancelled

    before, trainer.task.check = trainer.task.network.snapshot(), check
    trainer.step()
    assert trainer.report().clock.steps == 0 and same_weights(before, trainer.task.network.snapshot())
