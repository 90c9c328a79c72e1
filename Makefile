# scripts/make_venv.py chooses a Python, unless one is named: make run PYTHON=python3.13
ANY_PYTHON = $(or $(PYTHON),$(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c '' 2>/dev/null && echo $$p && break; done),$(error Python is needed. Install Python 3.13, and run make again))
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test test-upgrade lint lock fit messages

run: .venv/installed
	@$(BIN)/lore up

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

test-upgrade: .venv/installed-dev
	$(BIN)/pytest -m upgrade tests/upgrade

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header pyproject.toml --extra dev \
		-c requirements.txt --no-annotate -o requirements-dev.txt
	$(BIN)/python scripts/check_wheels.py

.venv/installed: requirements.txt pyproject.toml
	@"$(ANY_PYTHON)" scripts/make_venv.py .venv $(if $(PYTHON),--this-python)
	@echo "Installing Python packages into .venv ..."
	@$(INSTALL) --requirement requirements.txt
	@$(INSTALL) --no-deps --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(INSTALL) --requirement requirements-dev.txt
	@touch $@

# DATA and REPOS are folders of labelled sets, and CHECKOUTS of clones; see docs/developing.md.
# Needs `make run` for its database.
fit: .venv/installed-dev
	$(BIN)/python -m fitting weights $(wildcard $(DATA)/*/) --agent $(DATA)/agent --test $(DATA)/locomo \
		$(addprefix --agent ,$(wildcard benchmarks/libraries/own/*)) $(if $(MODEL),--model $(MODEL))
	$(if $(REPOS),$(BIN)/python -m fitting docs $(wildcard $(REPOS)/*/) --checkouts $(CHECKOUTS) $(if $(MODEL),--model $(MODEL)))
	$(if $(REPOS),$(BIN)/python -m fitting tools $(wildcard $(REPOS)/*/) --checkouts $(CHECKOUTS))

# Needs gettext. Run it again after translating the new entries in django.po.
messages: .venv/installed-dev
	$(BIN)/python manage.py makemessages --locale zh_Hans --no-location --no-obsolete --ignore tests
	$(BIN)/python manage.py compilemessages --ignore .venv
