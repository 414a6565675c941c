"""Finding plugins, and finding them again when an archive names them."""

import zipfile

import pytest

from mdlzip import (
    DamagedError,
    ModelError,
    SpecError,
    UnsupportedError,
    compress,
    decompress,
    discovery,
    load_plugin,
)
from tests.command import mdlzip
from tests.plugins.authoring import TEXT, counting, finding, install, write_plugin


def test_a_missing_package_is_named_and_nothing_is_written(tmp_path):
    env = install(tmp_path / "site", "ada", counting(), version="0.4.1")
    archive = tmp_path / "text.mdlz"
    mdlzip("-m", "mine", "-o", archive, input=TEXT, env=env)
    assert mdlzip("-dc", archive, env=env).stdout == TEXT

    refusal = mdlzip("-d", archive, status=1).stderr

    assert b"needs model 'mine' revision 1, from ada 0.4.1" in refusal
    assert {path.name for path in tmp_path.iterdir()} == {"site", "text.mdlz"}
    assert b"mine" in mdlzip("-l", archive).stdout


def test_the_newest_revision_encodes_and_an_old_one_decodes_while_it_is_installed(load):
    first, second = counting(), counting(start="[0.02] * 256", revision=2)
    load(first)
    old = compress(TEXT, "mine")

    load(first, second)
    assert decompress(old) == TEXT
    assert b"mine@2;" in compress(TEXT, "mine")
    assert b"mine;" in compress(TEXT, "mine@1")

    load(second)
    with pytest.raises(UnsupportedError, match=r"'mine' revision 1, from mine\.py, but only revision 2"):
        decompress(old)


def test_an_edited_plugin_decodes_if_it_can_and_is_named_if_it_cannot(load):
    load(counting())
    archive = compress(TEXT, "mine")

    load(counting("pass  # A harmless edit."))
    assert decompress(archive) == TEXT

    load(counting(start="[0.07] * 256"))
    with pytest.raises(DamagedError, match=r"mine has been edited or replaced since mine\.py wrote it"):
        decompress(archive)


def test_an_option_is_stored_so_its_default_may_change(load):
    load(counting(start="[self.prior] * 256", members="prior = Option(0.05, '')"))
    archive = compress(TEXT, "mine")
    load(counting(start="[self.prior] * 256", members="prior = Option(0.5, '')"))
    assert decompress(archive) == TEXT


def test_each_faulty_package_costs_one_warning_and_the_others_load(tmp_path):
    faults = {
        "raises": "raise RuntimeError('two\\nlines')",
        "exits": "sys.exit(0)",
        "prints": "print('hello')",
        "unparsable": "def (",
        "misspelt": "@hookimpl\ndef mdlzip_modles(): ...",
    }
    for package, fault in faults.items():
        install(tmp_path, package, fault, counting(name=package))
    env = install(tmp_path, "good", counting())

    result = mdlzip("-m", "mine", input=TEXT, env=env)

    assert sorted(line.split()[2] for line in result.stderr.decode().splitlines()) == sorted(faults)
    assert mdlzip("-d", input=result.stdout, env=env).stdout == TEXT


def test_writing_to_the_descriptor_on_import_leaves_stdout_clean(tmp_path):
    env = install(tmp_path, "ada", "os.write(1, b'noise')", counting())
    file = write_plugin(tmp_path / "file.py", "os.write(1, b'noise')", counting(name="other"))
    archive = mdlzip("--plugin", file, "-m", "mine", input=TEXT, env=env).stdout
    assert mdlzip("--plugin", file, "-d", input=archive, env=env).stdout == TEXT


def test_one_name_in_two_packages_is_an_error_naming_both_but_archives_still_open(tmp_path):
    env = install(tmp_path, "bob", counting())
    archive = mdlzip("-m", "mine", input=TEXT, env=env).stdout
    install(tmp_path, "ada", counting(start="[0.07] * 256"))

    assert b"ada 1.0 and bob 1.0" in mdlzip("-m", "mine", input=TEXT, env=env, status=2).stderr
    assert mdlzip("-d", input=archive, env=env).stdout == TEXT


def test_one_name_in_two_files_of_the_same_name_is_an_error(tmp_path, load):
    load(counting())
    (tmp_path / "copy").mkdir()
    load_plugin(write_plugin(tmp_path / "copy" / "mine.py", counting()))
    with pytest.raises(SpecError, match=r"two modules, both of mine\.py"):
        compress(TEXT, "mine")


def test_a_built_in_is_never_shadowed(load):
    archive = compress(TEXT, "kt")
    load(counting("raise RuntimeError", name="kt"))
    assert compress(TEXT, "kt") == archive
    assert decompress(archive) == TEXT


def test_a_package_may_be_zipped(tmp_path):
    site = tmp_path / "site"
    install(site, "ada", counting())
    with zipfile.ZipFile(tmp_path / "ada.zip", "w") as zipped:
        for path in site.rglob("*"):
            zipped.write(path, path.relative_to(site))
    assert b"mine;ada" in mdlzip("-m", "mine", input=TEXT, env=finding(tmp_path / "ada.zip")).stdout


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("", "provides nothing"),
        (counting(members="name = 'a b'"), "need names of ASCII"),
        (counting(revision=0), "revision of mine is not an integer from 1"),
        (counting() + "class Copy(Model): name = 'mine'", "model 'mine' revision 1 twice"),
        (counting(members="fast = Option(False, '')"), "an int, a float or a str, not False"),
        (counting(members="order = Option(9, '', between=(0, 8))"), "9, must be an integer from 0 to 8"),
        (counting(members="memory = Option(1, '')"), "cannot have an option 'memory'"),
    ],
    ids=["empty", "name", "revision", "twice", "bool-option", "bad-default", "option-hides-method"],
)
def test_a_badly_declared_plugin_is_refused_when_loaded(load, source, reason):
    with pytest.raises(ModelError, match=f"cannot load plugin .*mine.py: .*{reason}"):
        load(source)


def test_a_file_with_no_hook_provides_the_named_classes_that_it_defines(tmp_path):
    (tmp_path / "bare.py").write_text(
        "from mdlzip.kit import *\nfrom mdlzip.plugins.mix import Mix\n"
        + counting()
        + "class Second(Countingmine1): revision = 2\n"
        + "class OnlyABase(Second): pass\n"
        + "class Idle(Filter): name = 'idle'\n"
        + "Alias = Idle\n"
    )
    load_plugin(tmp_path / "bare.py")
    found = [(plugin.name, plugin.revision) for plugin, _ in discovery.outside()]
    assert found == [("mine", 1), ("mine", 2), ("idle", 1)]


def test_a_hook_decides_alone_what_is_provided(tmp_path):
    hook = "@hookimpl\ndef mdlzip_models(): return [Countingmine1]\n"
    (tmp_path / "one.py").write_text("from mdlzip.kit import *\n" + counting() + counting(name="b") + hook)
    load_plugin(tmp_path / "one.py")
    assert [plugin.name for plugin, _ in discovery.outside()] == ["mine"]


@pytest.mark.parametrize("source", ["import no_such_module", "def (", "Option(None, '')"])
def test_a_file_that_fails_is_told_its_line(load, source):
    with pytest.raises(ModelError, match=r"\(mine.py, line 3\)$"):
        load(source)


def test_a_subclass_can_fix_an_option_of_its_base(load):
    base = counting(members="order = Option(1, '')")
    load(base, "class Fixed(Countingmine1): name = 'fixed'; order = 2")
    with pytest.raises(SpecError, match="fixed has no option 'order'; it has none"):
        compress(TEXT, "fixed:order=3")


def test_models_lists_options_and_origins(tmp_path):
    option = "prior = Option(0.5, 'an [unseen] weight', between=(0.1, 2.0))"
    env = install(tmp_path, "ada", counting(members=option), counting(name="kt"), version="0.4.1")
    file = write_plugin(tmp_path / "file.py", "class F(Filter):\n  'Does nothing.'\n  name = 'idle'")

    listing = mdlzip("models", "--plugin", file, env=env).stdout.decode()

    assert "mine  (revision 1, from ada 0.4.1, cannot be mixed" in listing
    assert "prior=0.5: an [unseen] weight; a number from 0.1 to 2.0" in listing
    assert "idle  (revision 1, from file.py)\n      Does nothing." in listing
    assert "two-part  (revision 1, built in, sends parameters: cannot be mixed" in listing
    assert "kt  (revision 1, built in, stepwise: can be mixed" in listing
    assert "kt  (revision 1, from" not in listing
