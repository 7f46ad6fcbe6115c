# LiteRT has no build for a Python newer than this one.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)
SOURCES := pyproject.toml setup.py $(wildcard native/* native/*/* models/*.*)

.PHONY: demo test lint bench wheel-aarch64 clean

demo: $(VENV)/.base
	$(BIN)/edgegait demo

test: $(VENV)/.test
	$(BIN)/pytest

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $$(find native -name "*.pyx" -o -name "*.pxd" -o -name "*.pxi")
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.base
	$(BIN)/edgegait bench

wheel-aarch64:
	PYTHON=$(PYTHON) deploy/wheel-aarch64.sh

clean:
	rm -rf $(VENV) build dist edgegait/_native/*.so edgegait/_models

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/.base
