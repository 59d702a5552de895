PYTHON ?= python3
INSTALL = .venv/bin/pip install --quiet --disable-pip-version-check --constraint constraints.txt
# pip compiles everything else. Where Python caches no bytecode, each command would compile these again.
COMPILE = .venv/bin/python -m compileall -q ingest triage

.PHONY: install run test replay pages lint bench

install: .venv/installed

run: .venv/installed
	.venv/bin/python manage.py serve $(ARGS)

test: .venv/installed-dev
	.venv/bin/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 1 $(ARGS)

replay: .venv/installed-dev
	.venv/bin/pytest --numprocesses 3 tests/replay/check_histories.py $(ARGS)

pages: .venv/installed-dev .venv/node_modules/axe-core
	.venv/bin/pytest --numprocesses 2 tests/pages/check_every_page.py $(ARGS)

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/python manage.py makemigrations --check --dry-run --settings tests.settings

bench: .venv/installed-dev
	.venv/bin/python -m tests.benchmarks $(ARGS)

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/installed

.venv/node_modules/axe-core: | .venv/bin/pip
	npm install --silent --no-save --no-package-lock --prefix .venv axe-core@4.14.1
