"""How fast a network is on this machine."""

from statistics import median
from time import perf_counter

from explorer.core.jobs import Job
from explorer.graph.plan import Plan
from explorer.graph.weights import completed
from explorer.training.checks import require_room_for_weights

_ENOUGH_SECONDS, _LEAST_RUNS = 0.4, 5


class TimeInference(Job[float]):
    """Seconds for one sample on the CPU, run as the Play page runs it."""

    def __init__(self, plan: Plan, name: str) -> None:
        super().__init__(f"Timing {name}")
        self._plan = plan

    def work(self) -> float:
        import torch

        from explorer.runtime.module import Network

        plan = self._plan
        plan.require_runnable()
        require_room_for_weights(plan)
        self.report(None, "building")
        answer = [plan.outputs[0].key]
        network = Network.trained(plan, completed(plan, {}, answer), answer).place(torch.device("cpu"))
        inputs = [
            torch.zeros(1, *step.signal.shape, dtype=torch.long if step.signal.vocabulary else None)
            for step in plan.inputs
            if step.signal
        ]
        times: list[float] = []
        with torch.inference_mode():
            while len(times) <= _LEAST_RUNS or sum(times[1:]) < _ENOUGH_SECONDS:
                self.report(None, "measuring")
                start = perf_counter()
                network(*inputs)
                times.append(perf_counter() - start)
        return median(times[1:])
