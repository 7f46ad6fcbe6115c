"""Tiny data sets for the tests. Their figures have wide hips if female, and lean with the angle."""

from hashlib import sha256

import cv2
import numpy as np

from edgegait.energy import gei


def figure(female=False, view=90, phase=0.0, girth=0.0):
    """A 160x120 mask."""
    mask = np.zeros((160, 120), np.uint8)
    swing = round(24 * np.sin(phase) * (0.2 + abs(np.sin(np.radians(view)))))
    lean = round(6 * np.sin(np.radians(view)))
    head = round(9 + 2 * np.cos(np.radians(view)))
    cv2.circle(mask, (60 - lean, 20), head, 255, -1)
    cv2.ellipse(mask, (60, 58), (round((19 if female else 11) + girth), 32), 0, 0, 360, 255, -1)
    for side in (-1, 1):
        cv2.line(mask, (60, 85), (60 + side * swing, 148), 255, 9)
    return mask


def stride(frames=12, **looks):
    return [figure(phase=phase, **looks) for phase in np.linspace(0, np.pi, frames)]


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), picture)
    return path


def save_gei(path, **looks):
    """A faint mark, made from its last folders and name, sets each picture apart."""
    picture = np.rint(gei(stride(6, **looks)) * 255).astype(np.uint8)
    picture[40, 40:48] -= (
        np.frombuffer(sha256("/".join(path.parts[-3:]).encode()).digest()[:8], np.uint8) % 16
    )
    return save(path, picture)


def save_stride(folder, masks):
    for number, mask in enumerate(masks, 1):
        save(folder / f"{number:04}.png", mask)
    return folder


def volunteers(folder, people=8, views=(90, 270), takes=3):
    """A plain layout whose even-numbered people are women."""
    random = np.random.default_rng(people)
    rows = ["path,person,gender,view,condition"]
    for person in range(people):
        female = person % 2 == 0
        for view in views:
            for take in range(takes):
                name = f"p{person}/{view}-{take}.png"
                save_gei(folder / name, female=female, view=view, girth=random.normal(0, 1))
                rows.append(f"{name},p{person},{'MF'[female]},{view},{'bag' if take else 'normal'}")
    (folder / "walks.csv").write_text("\n".join(rows) + "\n")
    return folder
