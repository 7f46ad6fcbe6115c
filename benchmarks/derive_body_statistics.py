"""Write the simulator's body statistics again, from the ANSUR II table given as the argument."""

import json
import sys
from pathlib import Path

from edgegait.files import atomic_path
from edgegait.simulation.ansur import STATISTICS, derive

if __name__ == "__main__":
    with atomic_path(STATISTICS) as partial:
        partial.write_text(json.dumps(derive(Path(sys.argv[1]))) + "\n", encoding="utf-8")
