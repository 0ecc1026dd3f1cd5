"""Certificates for the commands: made under limits, verified, and only then put in their folder."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from models.errors import InputError, Unsupported
from models.no_tour.arguments import Marks, marks
from models.no_tour.prover import imports, write_certificate
from models.no_tour.verifier.certificate import (
    CERTIFICATE,
    FORMULA,
    NAME,
    PROOF,
    UnknownFormat,
    check,
    read_document,
)
from models.no_tour.verifier.problem import InvalidCertificate
from models.problem.problem import Problem
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._store.record import Certification

_IMPORTS = ("runners._run.certify", "scipy.sparse.csgraph", "pysat.solvers", "dratify")


def check_proof_folder(folder: Path) -> None:
    """Raises InputError unless a certificate can go there at the cost of an older one at most."""
    try:
        nearest = next(p for p in (folder, *folder.parents) if p.exists() or p.is_symlink())
        if not nearest.is_dir():
            raise InputError(f"cannot write a certificate to {folder}: {nearest} is not a folder")
        tempfile.TemporaryDirectory(dir=nearest).cleanup()
        ours = _certificate_files(folder)
    except OSError as error:
        raise InputError(f"cannot write a certificate to {folder}: {error.strerror}") from None
    for path in (folder / name for name in (CERTIFICATE, FORMULA, PROOF)):
        if (path.exists() or path.is_symlink()) and path not in ours:
            raise InputError(
                f"{path} is not part of a certificate and would be overwritten: "
                "choose another folder"
            )


def remove_certificate(folder: Path) -> bool:
    """Removes an earlier certificate, and nothing else. Says whether there was one."""
    files = _certificate_files(folder)
    for path in files:
        path.unlink()
    return bool(files)


def _certificate_files(folder: Path) -> list[Path]:
    """Those that we wrote, in an order of removal that leaves the rest recognisable."""

    def is_marked(path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return NAME.encode() in file.read(100)

    files = [path for path in (folder / FORMULA, folder / CERTIFICATE) if is_marked(path)]
    # Not every DRAT checker takes comments, so the proof is known by its formula.
    has_proof = folder / FORMULA in files and (folder / PROOF).is_file()
    return [folder / PROOF, *files] if has_proof else files


def certify(
    isolator: Isolator, problem: Problem, folder: Path, limits: Limits, one_based: bool = False
) -> Certification:
    """Afterwards the folder holds a verified certificate for this problem, or none at all.

    The limits cover proving and verifying together.
    """
    check_proof_folder(folder)
    remove_certificate(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".unverified-", dir=folder) as name:
            draft = Path(name).resolve()
            work = partial(_prove_and_verify, problem, draft, one_based)
            ending = isolator.run(work, limits, _IMPORTS + imports(problem))
            if ending.failure:
                detail = f"no certificate was reached: {ending.reason}"
                return Certification(problem.digest(), False, detail, None)
            attempt: Certification = ending.value
            if not attempt.certified:
                return attempt
            for file in (FORMULA, PROOF, CERTIFICATE):
                if (draft / file).exists():
                    (draft / file).replace(folder / file)
            return replace(attempt, folder=str(folder))
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only if it is empty


def _prove_and_verify(
    problem: Problem, folder: Path, one_based: bool, channel: Channel
) -> Certification:
    outcome = partial(Certification, problem.digest(), folder=None)
    channel.start_clock()
    try:
        if not write_certificate(problem, folder):
            return outcome(False, "the search for a certificate found a tour", found_tour=True)
        return outcome(True, check(folder, problem, one_based)[1].sentence)
    except OSError as error:
        # `folder` is a draft inside the one that the user named.
        return outcome(False, f"cannot write a certificate to {folder.parent}: {error.strerror}")
    except Unsupported as error:
        return outcome(False, str(error))
    except InvalidCertificate as rejection:
        return outcome(False, f"the verifier rejected the certificate: {rejection}")


def verify_certificate(
    folder: Path, problem: Problem | None = None, one_based: bool = False
) -> tuple[bool, str]:
    """Whether the certificate holds, and is about `problem` if one is given; and why, in words."""
    if not (folder / CERTIFICATE).is_file():
        raise InputError(f"{folder} is not a certificate: it has no {CERTIFICATE}")
    try:
        stated, conclusion = check(folder, problem, one_based)
    except UnknownFormat as error:
        raise InputError(f"cannot check the certificate in {folder}: {error}") from None
    except MemoryError:
        raise InputError(f"the certificate in {folder} is too large for this machine") from None
    except InvalidCertificate as rejection:
        return False, f"the certificate is rejected: {rejection}"
    return True, f"there is no {stated.title()}: {conclusion.sentence}"


def certificate_marks(folder: Path, problem: Problem) -> Marks:
    """The vertices and edges to draw for a certificate that holds."""
    if read_document(folder)["kind"] == "drat":
        return [], []
    return marks(problem, check(folder)[1])
