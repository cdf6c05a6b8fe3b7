"""A game as a picture for people."""

from contextlib import suppress
from math import cos, sin

import gymnasium
import numpy as np
from PIL import Image, ImageDraw

from explorer.data.dataset import Pixels
from explorer.data.games.game import Game
from explorer.data.games.rules import CARTPOLE, GAMES, PADDLE

_DARK, _LIGHT, _BLUE, _ORANGE = "#181b21", "#5e6879", "#7aa2ff", "#f0a95a"


def scene(game: Game) -> Pixels:
    """A game's picture, channels × height × width. Where Gymnasium cannot draw, it shows the observation as bars."""
    if game.rules is GAMES[PADDLE]:
        return game.frame[None]
    if game.rules is GAMES[CARTPOLE]:
        return _pixels(_cart(*game.frame[::2].tolist()))
    with suppress(gymnasium.error.DependencyNotInstalled):
        if isinstance(rendered := game.environment.render(), np.ndarray):
            return np.moveaxis(rendered, 2, 0)
    return _pixels(_bars(np.tanh(game.frame.ravel()[:120]).tolist()))


def _cart(place: float, angle: float) -> Image.Image:
    picture, x = Image.new("RGB", (600, 360), _DARK), 300 + 115 * place
    draw = ImageDraw.Draw(picture)
    draw.line([(24, 284), (576, 284)], _LIGHT, 2)
    draw.rounded_rectangle([x - 34, 250, x + 34, 282], 6, _BLUE)
    draw.line([(x, 256), (x + 160 * sin(angle), 256 - 160 * cos(angle))], _ORANGE, 9)
    return picture


def _bars(values: list[float]) -> Image.Image:
    picture, width = Image.new("RGB", (600, 360), _DARK), 560 / len(values)
    draw = ImageDraw.Draw(picture)
    for index, value in enumerate(values):
        top, bottom = sorted([180, 180 - 150 * value])
        draw.rectangle([20 + index * width, top, 20 + (index + 0.8) * width, bottom], _BLUE)
    draw.text((20, 338), "What the agent sees. Install pygame-ce to see the game itself.", _LIGHT, font_size=14)
    return picture


def _pixels(picture: Image.Image) -> Pixels:
    return np.moveaxis(np.asarray(picture), 2, 0)
