"""Writes plugins as their authors would: single files and installed packages."""

import os
from textwrap import dedent, indent

TEXT = b"abracadabra, " * 20

_IMPORTS = "import math, os, random, sys, time\nfrom mdlzip.kit import *\n"
_HOOKS = "".join(
    f"""
@hookimpl
def mdlzip_{hook}():
    return [c for c in globals().values() if {base} in getattr(c, "__mro__", ()) and "name" in vars(c)]
"""
    for hook, base in [
        ("models", "Model"),
        ("filters", "Filter"),
        ("planners", "Planner"),
        ("classes", "ReferenceClass"),
    ]
)


def counting(step="pass", *, start="[0.05] * 256", name="mine", revision=1, members=""):
    """The source of a plain order-0 model, which runs `step` before each byte."""
    return f"""
class Counting{name}{revision}(Model):
    name, revision = {name!r}, {revision}
{indent(dedent(members), "    ")}
    def run(self, channel):
        weights = {start}
        for at in range(channel.size):
            {step}
            weights[channel.byte(weights)] += 1
"""


def write_plugin(path, *source):
    """Write the source between the usual imports and hooks that provide each named class."""
    path.write_text(_IMPORTS + "\n".join(map(dedent, source)) + _HOOKS)
    return path


def install(site, package, *source, version="1.0"):
    """Install a package of one module into a folder, and return the environment that finds it."""
    info = site / f"{package}-{version}.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    (info / "entry_points.txt").write_text(f"[mdlzip]\nmodels = {package}\n")
    write_plugin(site / f"{package}.py", *source)
    return finding(site)


def finding(folder):
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
