"""Data sets, fitting, evaluation and compiling. Needs the `train` extra."""
