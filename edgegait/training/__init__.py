"""Making and scoring models: `datasets` reads walks, `fitting` learns, `evaluation` scores.

They share `samples`, `recipes` and `metrics`. All but `datasets` need the `train` extra.
"""
