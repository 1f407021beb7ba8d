PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lock

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/ontolace match examples/kitchen.ttl examples/shop.obo -o demo.sssom.tsv

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# Needs Maven. Run it after changing a version here.
lock:
	$(PYTHON) scripts/lock_jars.py org.neo4j:neo4j:5.26.30 > ontolace/cypher/neo4j.lock
	$(PYTHON) scripts/lock_jars.py io.github.liveontologies:elk-owlapi:0.6.0 > ontolace/repair/elk.lock
