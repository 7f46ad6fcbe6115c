from edgegait.events import Corners, Motion

class Course:
    distance: float | None
    motion: Motion | None
    since: float
    miss: float
    stature: float
    def __init__(self, width: float, focal_length: float) -> None: ...
    def see(self, seconds: float, box: Corners, stature: float | None) -> None: ...
