"""Tagsift installed outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

import pytest
from django.templatetags.static import static

from annotator.demo.project import NAME
from tests.support import ROOT, SAMPLE, Server, needs, run, wait_for

SOURCES = ["annotator", "corpora", "taggers", "templates", "static"]


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def wheel(folder):
    call(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree as it is, committed or not."""
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name)
    for name in ["pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        call(*git, *step)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("package", [wheel, pytest.param(git_url, marks=needs("git"))])
def test_every_command_works_once_installed(tmp_path, package):
    python, script, home = (
        tmp_path / "env/bin/python",
        tmp_path / "env/bin/tagsift",
        tmp_path / "home",
    )
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        package(tmp_path / "source"),
    )
    # Borrow the dependencies. A folder named in a .pth file does not bring its own .pth files,
    # so the checkout stays out of reach.
    packages = Path(call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def tagsift(*arguments):
        return run(home, *arguments, script=script, cwd=tmp_path).stdout

    gold = min(SAMPLE.glob("gold-*"))
    tagsift("train", gold, "--model", "model")
    assert b"\tthe\tDET\t" in tagsift("tag", min(SAMPLE.glob("text-*")), "--model", "model")
    assert b"Tags" in tagsift("evaluate", gold, "--model", "model")
    tagsift("import", "p", gold, "--gold")
    assert tagsift("export", "p") == gold.read_bytes()
    with Server(home, "--demo", script=script) as server:
        for path in ("/login/", static("review/main.js")):
            assert urllib.request.urlopen(server.address + path).status == 200
        assert b"model-labelled" in wait_for(lambda: tagsift("export", NAME))
