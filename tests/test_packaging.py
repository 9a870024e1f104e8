"""Tagsift installed outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

from django.templatetags.static import static

from tests.support import ROOT, SAMPLE, Server, needs, run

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


def install(folder, package):
    """Returns the new environment's folder of packages."""
    python = folder / "bin/python"
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", python]
    call(*pip, "install", "--no-deps", "--no-compile", package(folder / "source"))
    return Path(call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))


@needs("git")
def test_a_wheel_and_a_git_url_install_every_file_and_run(tmp_path):
    packages, from_git = install(tmp_path / "env", wheel), install(tmp_path / "git", git_url)
    files = [
        {
            p.relative_to(root): p.read_bytes()
            for p in root.glob("*/**/*.*")
            if "-info" not in str(p)
        }
        for root in (packages, from_git)
    ]
    assert files[0] == files[1]
    for name in call("git", "-C", tmp_path / "git/source", "ls-files", *SOURCES).splitlines():
        assert Path(name) in files[0] or Path("annotator", name) in files[0]
    script, home = tmp_path / "env/bin/tagsift", tmp_path / "home"
    # Borrow the dependencies. A folder named in a .pth file does not bring its own .pth files,
    # so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def tagsift(*arguments):
        return run(home, *arguments, script=script, cwd=tmp_path).stdout

    # Nothing here trains or tags, as this copy would have to compile all inner loops again.
    gold = min(SAMPLE.glob("gold-*"))
    assert b"\tthe\tDET\t" in tagsift("convert", gold, "--to", "tsv")
    tagsift("import", "p", gold)
    assert b"\tThe\t" in tagsift("export", "p")
    with Server(home, script=script) as server:
        for path in ("/login/", static("review/main.js")):
            assert urllib.request.urlopen(server.address + path).status == 200
