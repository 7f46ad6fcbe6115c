"""A robot that greets whoever walks up to it, once and aloud.

sudo apt install espeak-ng
python examples/robot.py picamera      # or 0, an rtsp:// URL or a video file
"""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import edgegait

# An estimate can be wrong, so no greeting tells people what they are.
GREETINGS = {
    "female": "Hello! Womenswear is on the first floor, and menswear on the second.",
    "male": "Hello! Menswear is on the second floor, and womenswear on the first.",
    "unknown": "Hello, and welcome!",
}

if len(sys.argv) != 2 or not shutil.which("espeak-ng"):
    sys.exit(__doc__)
try:
    pipeline, speech = edgegait.Pipeline(), None
    with ThreadPoolExecutor(1) as voice:  # the camera never waits for it
        for frame in edgegait.open_source(sys.argv[1], realtime=True):
            for event in pipeline.process(frame):
                # People who arrive together share one greeting.
                if event.greet and (speech is None or speech.done()):
                    print(GREETINGS[event.gender], flush=True)
                    speech = voice.submit(subprocess.run, ["espeak-ng", GREETINGS[event.gender]])
except edgegait.EdgegaitError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    pass
