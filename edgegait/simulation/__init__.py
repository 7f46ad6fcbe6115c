"""Simulated walkers: footage for the demo, tests and benchmarks, and a population for training."""

from edgegait.simulation.people.person import Person
from edgegait.simulation.presets import crossing, crowd, demo
from edgegait.simulation.render.camera import Camera
from edgegait.simulation.render.canvas import Prop, pillar
from edgegait.simulation.scene import Scene, Shot
from edgegait.simulation.walker import Walker

__all__ = [
    "Camera",
    "Person",
    "Prop",
    "Scene",
    "Shot",
    "Walker",
    "crossing",
    "crowd",
    "demo",
    "pillar",
]
