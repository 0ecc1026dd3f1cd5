"""Certificates for the commands: made under limits, verified, and only then put in their folder."""

import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from models.errors import InputError, Unsupported
from models.model.command import file_digest
from models.model.solving import Outcome
from models.no_tour.arguments import Marks, find_reason, marks
from models.no_tour.prover import PROOF_DIGEST, imports, write_certificate
from models.no_tour.verifier.certificate import (
    CERTIFICATE,
    FORMULA,
    NAME,
    PROOF,
    UnknownFormat,
    check,
    read_document,
)
from models.no_tour.verifier.problem import (
    InvalidCertificate,
    StoredProblem,
    stored_problem,
    unstated_constraints,
)
from models.problem.problem import Problem
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._store.record import Certification

# Up to here the arguments take less time than a child process takes to start.
_MOST_VERTICES_WITHOUT_A_CHILD = 2500
_MOST_EDGES_WITHOUT_A_CHILD = 20_000
# The certificate comes last, so a folder that has one has all of its files.
_FILES = FORMULA, PROOF, CERTIFICATE


def certify(
    isolator: Isolator, problem: Problem, folder: Path, limits: Limits, one_based: bool = False
) -> Certification:
    """Puts a verified certificate in the folder. The limits cover proving and verifying together.

    An earlier certificate stays until the attempt has ended. After a failure it stays only if it
    is about this problem, so that none is taken for this one's.
    """
    check_proof_folder(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".unverified-", dir=folder) as name:
            draft = Path(name).resolve()
            attempt = _attempt(isolator, problem, draft, limits, one_based)
            if not attempt.certified:
                remove_certificate(folder, unless_about=None if attempt.found_tour else problem)
                return attempt
            # A file of the user's may have come in the meantime.
            check_proof_folder(folder)
            remove_certificate(folder)
            for file in _FILES:
                if (draft / file).exists():
                    (draft / file).replace(folder / file)
            return replace(attempt, folder=str(folder))
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only if it is empty


def _attempt(
    isolator: Isolator, problem: Problem, draft: Path, limits: Limits, one_based: bool
) -> Certification:
    is_small = (
        problem.n <= _MOST_VERTICES_WITHOUT_A_CHILD
        and len(problem.graph.edge_array) <= _MOST_EDGES_WITHOUT_A_CHILD
    )
    if unstated_constraints(problem) or (is_small and find_reason(problem)):
        return _prove_and_verify(problem, draft, one_based)
    work = partial(_in_child, problem, draft, one_based)
    attempt: Certification | Outcome = isolator.run(work, limits, imports(problem))[0]
    if isinstance(attempt, Outcome):
        detail = f"no certificate was reached: {attempt.reason}"
        return Certification(problem.digest(), False, detail, None)
    return attempt


def _in_child(problem: Problem, draft: Path, one_based: bool, channel: Channel) -> Certification:
    channel.start_clock()
    return _prove_and_verify(problem, draft, one_based)


def _prove_and_verify(problem: Problem, draft: Path, one_based: bool) -> Certification:
    outcome = partial(Certification, problem.digest(), folder=None)
    try:
        if not write_certificate(problem, draft):
            return outcome(False, "the search for a certificate found a tour", found_tour=True)
        return outcome(True, check(draft, problem, one_based)[1].sentence)
    except OSError as error:
        return outcome(False, f"cannot write a certificate to {draft.parent}: {error.strerror}")
    except Unsupported as error:
        return outcome(False, str(error))
    except InvalidCertificate as rejection:
        return outcome(False, f"the verifier rejected the certificate: {rejection}")


def check_proof_folder(folder: Path) -> None:
    """Raises InputError unless a certificate can go there at the cost of an older one at most."""
    try:
        nearest = next(p for p in (folder, *folder.parents) if os.path.lexists(p))
        if not nearest.is_dir():
            raise InputError(f"cannot write a certificate to {folder}: {nearest} is not a folder")
        tempfile.TemporaryDirectory(dir=nearest).cleanup()
        ours = _our_files(folder)
    except OSError as error:
        raise InputError(f"cannot write a certificate to {folder}: {error.strerror}") from None
    for path in (folder / name for name in _FILES):
        if os.path.lexists(path) and path not in ours:
            raise InputError(
                f"{path} is not part of a certificate and would be overwritten: "
                "choose another folder"
            )


def remove_certificate(folder: Path, unless_about: Problem | None = None) -> bool:
    """Removes an earlier certificate, and nothing else. Says whether it did."""
    if unless_about is not None and _is_about(folder, unless_about):
        return False
    files = _our_files(folder)
    for path in files:
        path.unlink()
    return bool(files)


def _is_about(folder: Path, problem: Problem) -> bool:
    try:
        document = read_document(folder)
        stored = StoredProblem(document.get("problem") if isinstance(document, dict) else None)
    except InvalidCertificate:
        return False
    return stored.difference(stored_problem(problem)) is None


def _our_files(folder: Path) -> list[Path]:
    """Those that the lab wrote, in an order of removal that leaves the rest recognisable."""
    certificate, proof, formula = folder / CERTIFICATE, folder / PROOF, folder / FORMULA
    ours = []
    if re.match(rf'\{{\s*"certificate": "{NAME}"', _beginning(certificate)):
        ours.append(certificate)
    first, _, rest = _beginning(formula).partition("\n")
    if first == f"c {NAME}":
        # Formulas from before version 0.3.0 name no digest.
        if _beginning(proof) and (
            not rest.startswith(PROOF_DIGEST) or rest.startswith(PROOF_DIGEST + file_digest(proof))
        ):
            ours.append(proof)
        ours.append(formula)
    return ours


def _beginning(path: Path) -> str:
    """Nothing for a link, since the lab makes none."""
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(200)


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
