"""Our whole loop against what someone would use in its place, on each clip and over them all."""

import itertools
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from edgegait.bench.cnt import RemoteCnt
from edgegait.bench.footage import Clip
from edgegait.bench.stock import FrontEnd
from edgegait.bench.timing import Advance, Contender, Timed, mean_ms, paced_frames, race, rounded
from edgegait.pipeline import Pipeline

OURS, STOCK, CNT = "process, I420", "stock front end, grey", "CNT subtraction alone, grey"
OURS_PACED, STOCK_PACED = "process, I420, at 30 fps", "stock, grey, at 30 fps"


class Heat(NamedTuple):
    """The CPU seconds that ours and one peer spent on each counted frame of a clip."""

    on: str
    ours: str
    peer: str
    our_cpu: Sequence[float]
    peer_cpu: Sequence[float]


def back_to_back(clip: Clip, model: str, contrib: str | None, advance: Advance) -> list[Heat]:
    with ExitStack() as stack:
        peers: dict[str, Contender] = {STOCK: Timed(FrontEnd(), "grey")}
        if contrib:
            peers[CNT] = stack.enter_context(closing(RemoteCnt(contrib)))
        ours = Timed(clip.feeding(Pipeline(model)), "i420")
        race(clip.pictures(), [*peers.values(), ours], advance)
    return [
        Heat(clip.title, OURS, name, ours.cpu[clip.lead_in :], peer.cpu[clip.lead_in :])
        for name, peer in peers.items()
    ]


def at_camera_pace(clip: Clip, model: str, advance: Advance) -> Heat:
    paced = paced_frames(clip.length)
    stock = Timed(FrontEnd(), "grey", paced)
    ours = Timed(clip.feeding(Pipeline(model)), "i420", paced)
    race(itertools.islice(clip.pictures(), paced.stop), [stock, ours], advance)
    advance(clip.length - paced.stop)
    counted = slice(paced.start, None)
    return Heat(clip.title, OURS_PACED, STOCK_PACED, ours.cpu[counted], stock.cpu[counted])


def rows(heats: Sequence[Heat], *, overall: bool) -> list[dict[str, Any]]:
    """By peer. With `overall`, each peer's last row is the mean over the frames of every clip."""
    ordered: list[Heat] = []
    for peer in dict.fromkeys(heat.peer for heat in heats):
        group = [heat for heat in heats if heat.peer == peer]
        ordered += group
        if overall and len(group) > 1:
            our_cpu = [seconds for heat in group for seconds in heat.our_cpu]
            peer_cpu = [seconds for heat in group for seconds in heat.peer_cpu]
            ordered.append(Heat(f"all {len(group)} clips", group[0].ours, peer, our_cpu, peer_cpu))
    return [
        {
            "on": heat.on,
            "ours": heat.ours,
            "peer": heat.peer,
            "frames": len(heat.our_cpu),
            "ours_ms": mean_ms(heat.our_cpu),
            "peer_ms": mean_ms(heat.peer_cpu),
            "ratio": rounded(sum(heat.peer_cpu) / sum(heat.our_cpu)),
        }
        for heat in ordered
    ]
