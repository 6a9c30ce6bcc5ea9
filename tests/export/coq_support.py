"""Building exported projects with Coq, and asking what their theorems rest on."""

import fcntl
import re
import shutil
import subprocess

from symbolic import solve, to_coq
from symbolic.kernel import rules
from tests.support import require

STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "ClassicalEpsilon.constructive_indefinite_description",
    "Classical_Prop.classic",
    "Description.constructive_definite_description",
    "FunctionalExtensionality.functional_extensionality_dep",
}


def call(*command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1500)


def succeeds(done):
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-3000:]
    return done


def require_coq():
    for program in ("make", "coqc", "coq_makefile"):
        require(shutil.which(program), f"`{program}` is not installed")
    where = call("coqc", "-where", folder=".").stdout.strip()
    found = call("test", "-d", f"{where}/user-contrib/Coquelicot", folder=".")
    require(found.returncode == 0, "Coq's library Coquelicot is not installed")


class Workshop:
    """Builds each project once in a session, even one of several processes, on one prelude."""

    def __init__(self, home):
        self.home = home

    def once(self, name, prepare):
        folder = self.home / name
        with open(self.home / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "built").exists():
                prepare(folder)
                (folder / "built").touch()
        return folder

    def prelude(self):
        """An export that needs every file of the prelude, built from nothing."""

        def prepare(folder):
            to_coq([rules.cite("gauss_zero"), solve("last_roll").theorem], folder)
            succeeds(call("make", folder=folder))

        return self.once("prelude", prepare) / "prelude"

    def make(self, folder):
        for source in (folder / "prelude").glob("*.v"):
            for built in self.prelude().glob(f"{source.stem}.*"):
                assert built.suffix != ".v" or built.read_bytes() == source.read_bytes()
                shutil.copy2(built, source.parent)
        return call("make", folder=folder)

    def library(self, name):
        def prepare(folder):
            to_coq(name, folder)
            succeeds(self.make(folder))

        return self.once(name, prepare)

    def compile(self, text, folder, *projects):
        """Compile a user's file that may import these projects."""
        (folder / "User.v").write_text(text, encoding="utf-8")
        paths = ["-Q", self.prelude(), "Diceproof"]
        for project in projects:
            paths += ["-Q", project / "theories", library_name(project)]
        return call("coqc", *paths, "User.v", folder=folder)

    def assumptions(self, project, folder, names=None):
        """All that the theorems rest on. Coq reads them as one tuple, to share the work."""
        names = names or stated(project)
        text = f"From {library_name(project)} Require Theorems.\n"
        text += f"Definition everything := (tt, {', '.join(f'Theorems.{n}' for n in names)}).\n"
        printed = succeeds(self.compile(text + "Print Assumptions everything.", folder, project))
        return assumed(printed.stdout)

    def proves(self, project, folder):
        """Build a project, and check that it rests on the standard library's axioms alone."""
        warnings = succeeds(self.make(project)).stderr
        assert not warnings, warnings
        assert self.assumptions(project, folder) <= STANDARD_AXIOMS


def assumed(printed):
    heading, _, listing = printed.partition("Axioms:\n")
    assert listing and not heading.strip(), printed
    return set(re.findall(r"^(\S+)", listing, re.MULTILINE))


def library_name(project):
    return re.search(r"-Q theories (\S+)", (project / "_CoqProject").read_text())[1]


def stated(project):
    text = (project / "theories" / "Theorems.v").read_text("utf-8")
    return re.findall(r"^(?:Theorem|Corollary) (\S+)", text, re.MULTILINE)
