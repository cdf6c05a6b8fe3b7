"""The choice between the two kinds of agent."""

import torch

from explorer.data.dataset import Dataset
from explorer.graph.plan import Plan
from explorer.tasks.reinforcement import AgentSettings
from explorer.tasks.reinforcement.agent import Agent
from explorer.tasks.reinforcement.policy import PolicyGradient
from explorer.tasks.reinforcement.q_learning import QLearning


def agent_for(plan: Plan, dataset: Dataset, device: torch.device, hparams: AgentSettings, preprocessing: None) -> Agent:
    """The agent that the hyperparameters ask for: Q-learning or policy gradient."""
    return (QLearning if hparams.is_q_learning else PolicyGradient)(plan, dataset, device, hparams, preprocessing)
