"""Archives that every release must open. They are only ever added to, by `python -m tests.golden.add`."""

import hashlib
import json
from pathlib import Path

FOLDER = Path(__file__).parent
MANIFEST = FOLDER / "manifest.json"
PLUGIN = FOLDER / "outside_plugin.py"


def digest(data):
    return hashlib.sha256(data).hexdigest()


def manifest():
    """Digests of the `archives`' originals and of large `streams`; values of `recipes` and `defaults`."""
    return json.loads(MANIFEST.read_text())


def recipe_values(recipe):
    """Every value by name. Zero masks are left out, so a new feature leaves old recipes as they were."""
    contexts = [
        " ".join(f"{key}={mask:x}" for key, mask in c._asdict().items() if mask) for c in recipe.contexts
    ]
    values = recipe._asdict() | recipe.rates._asdict() | {"contexts": contexts}
    return {key: str(value) for key, value in values.items() if key != "rates"}
