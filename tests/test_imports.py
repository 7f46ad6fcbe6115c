import subprocess
import sys

SCRIPT = """
import sys
before = set(sys.modules)
import numpy, edgegait
edgegait.Pipeline().process(numpy.zeros((48, 64), "uint8"), 0)
print(*set(sys.modules) - before)
"""


def test_the_pipeline_loads_only_numpy_litert_and_our_extensions():
    loaded = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    packages = {name.split(".")[0] for name in loaded} - sys.stdlib_module_names
    wanted = {"ai_edge_litert", "edgegait", "numpy"}
    assert {name for name in packages if "cython" not in name} == wanted
    layers = ("sources", "outputs", "training", "simulation", "bench", "cli")
    assert not [name for name in loaded if name.removeprefix("edgegait.").startswith(layers)]
