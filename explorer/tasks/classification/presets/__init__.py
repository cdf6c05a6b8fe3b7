"""The image classifiers of the gallery."""

from explorer.tasks.classification.presets import camera, classics, small

PRESETS = (camera.RPS, *small.PRESETS, *classics.PRESETS)
