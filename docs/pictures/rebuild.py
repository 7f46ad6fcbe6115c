"""Make the manual's pictures again, from simulated people and the real pipeline.

python docs/pictures/rebuild.py [NAME...]      all of them if none is named
"""

import sys
from pathlib import Path

import drawings
import screenshots
from PIL import Image

HERE = Path(__file__).parent
STILLS = {
    "steps": drawings.steps,
    "angles": drawings.angles,
    "placement": drawings.placement,
    "live": screenshots.live_page,
    "report": screenshots.report_page,
}


def write_animation(path):
    frames = drawings.annotated_demo()
    # With one palette, only what moves is stored again.
    sheet = Image.new("RGB", (frames[0].width, frames[0].height * len(frames[::8])))
    for index, frame in enumerate(frames[::8]):
        sheet.paste(frame, (0, index * frame.height))
    palette = sheet.quantize(127, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=drawings.SHOWN_MS, loop=0)


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= {"demo", *STILLS}:
        sys.exit(f"the pictures are demo, {', '.join(STILLS)}")
    for name in sys.argv[1:] or ["demo", *STILLS]:
        path = HERE / ("demo.gif" if name == "demo" else f"{name}.png")
        if name == "demo":
            write_animation(path)
        else:
            still = STILLS[name]().convert("RGB")
            still.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
