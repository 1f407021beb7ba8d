PYTHON ?= python3
# TORCH=cpu takes PyTorch's own build for CPUs, which spares the CUDA libraries.
TORCH ?=
BIN := .venv/bin

.PHONY: install demo test lock

install: .venv/runs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	UV_HTTP_TIMEOUT=180 $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python $(if $(TORCH),--torch-backend $(TORCH)) --editable .
	touch $@

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/runs

demo: install
	$(BIN)/ontolace match examples/kitchen.ttl examples/shop.obo -o demo.sssom.tsv

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

# Needs Maven. Run it after changing a version here.
lock:
	$(PYTHON) scripts/lock_jars.py org.neo4j:neo4j:5.26.30 > ontolace/cypher/neo4j.lock
	$(PYTHON) scripts/lock_jars.py io.github.liveontologies:elk-owlapi:0.6.0 > ontolace/repair/elk.lock
