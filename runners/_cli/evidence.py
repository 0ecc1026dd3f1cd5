"""What backs up an answer: a certificate, a picture."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from models.errors import InputError
from models.model.solving import Status
from models.no_tour.arguments import Marks, marks
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.certify import certificate_marks, certify, check_proof_folder, remove_certificate
from runners._run.checked_run import RunResult
from runners._run.early_argument import quick_reason
from runners._terminal.messages import say
from runners._terminal.picture import check_picture_path, save_picture


@dataclass
class Evidence:
    """`picture` and `proof` are the paths that the user asked for. Both are checked at once."""

    problem: Problem
    one_based: bool
    picture: str | None
    proof: str | None
    certified: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.picture is not None:
            check_picture_path(self.picture, self.problem)
        if self.proof == "":
            raise InputError("--proof needs the name of a folder")
        if self.proof is not None:
            check_proof_folder(Path(self.proof))

    def draw(self, tour: Ints) -> None:
        if self.picture is not None:
            save_picture(self.picture, self.problem, tour, one_based=self.one_based)

    def without_tour(self, result: RunResult, isolator: Isolator, limits: Limits) -> RunResult:
        """Certifies and draws an `infeasible`. A certificate gives the result its reason."""
        if result.status != Status.INFEASIBLE:
            self._draw_walk(result)
            return result
        if self.proof is not None:
            say("looking for a certificate")
            folder = Path(self.proof)
            attempt = certify(isolator, self.problem, folder, limits, self.one_based)
            if attempt.found_tour:
                return replace(result, status=Status.WRONG, reason=attempt.detail)
            self.certified = attempt.certified
            outcome = f"verified certificate in {self.proof}" if self.certified else "not certified"
            say(f"{outcome}: {attempt.detail}")
            if self.certified:
                result = replace(result, reason=attempt.detail)
        if self.picture is not None:
            vertices, edges = self._marks()
            save_picture(
                self.picture,
                self.problem,
                marked=vertices,
                marked_edges=edges,
                title=f"No tour: {result.reason}",
                one_based=self.one_based,
            )
        return result

    def _draw_walk(self, result: RunResult) -> None:
        if self.picture is None:
            return
        if result.walk is None:
            say("no picture was drawn, since there is no answer")
            return
        steps, left = len(result.walk), self.problem.n - len(result.walk)
        why = f"{left:,} not visited" if left else "the wrong ends"
        title = f"Gave up: stuck at step {steps:,}, with {why}"
        plain = Problem(self.problem.name, self.problem.layout)
        save_picture(self.picture, plain, result.walk, title=title, one_based=self.one_based)

    def _marks(self) -> Marks:
        if self.proof and self.certified:
            return certificate_marks(Path(self.proof), self.problem)
        reason = quick_reason(self.problem)
        return marks(self.problem, reason.conclusion) if reason else ([], [])

    def note_missing_proof(self, status: Status) -> None:
        if self.proof is not None and status != Status.INFEASIBLE:
            why = "there is a tour" if status == Status.FOUND else "there is no answer"
            say(f"nothing was written to {self.proof}, since {why}")
            if remove_certificate(Path(self.proof)):
                say(f"the earlier certificate in {self.proof} was removed")
