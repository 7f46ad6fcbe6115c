"""Simulated walkers: footage for the demo, tests and benchmarks, and a population for training."""

from edgegait.simulation.camera import Camera
from edgegait.simulation.painting import Prop, pillar
from edgegait.simulation.person import Person
from edgegait.simulation.scene import Scene, Shot
from edgegait.simulation.scenes import crossing, crowd, demo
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
