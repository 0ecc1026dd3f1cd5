import pytest

from models.model.solving import Status
from runners._report.prose import verdict_sentences
from runners._report.tables import agreement_table
from runners._store.agreement import Standing, judge
from runners._store.record import Certification
from tests.runners.report.made_up_runs import by_name, grid, repeats, run

CERTIFIED = Certification("p", True, "colour counts", "certificates/p")
NOT_REACHED = Certification("p", False, "timeout after 10 s", None)


def no(model, **fields):
    return run("p", model, "infeasible", **fields)


@pytest.mark.parametrize(
    ("records", "standing"),
    [
        ([no("a"), no("b")], Standing.UNANIMOUS),
        ([no("a"), no("b", presolved=True)], Standing.UNANIMOUS),
        ([no("a"), run("p", "b", "timeout"), run("p", "c", "gave-up")], Standing.UNCONFIRMED),
        (repeats("p", "a", ["infeasible"] * 3), Standing.UNCONFIRMED),
        ([no("a:amo=ladder"), no("a:amo=pairwise", label="b")], Standing.UNCONFIRMED),
        ([no("a", presolved=True), no("b", presolved=True)], Standing.UNCONFIRMED),
        ([no("a"), no("auto", picked="a", engine="other")], Standing.UNCONFIRMED),
        ([no("a", engine="x"), no("b", engine="x")], Standing.UNCONFIRMED),
        ([no("a"), no("b", engine="")], Standing.UNCONFIRMED),
        ([no("a", engine="x"), no("a", engine="y"), no("b", engine="x")], Standing.UNANIMOUS),
        ([no("a", expected=Status.INFEASIBLE)], Standing.EXPECTED),
        ([run("p", "a", "timeout", expected=Status.INFEASIBLE)], Standing.UNDECIDED),
        ([run("p", "a", "gave-up")], Standing.UNDECIDED),
        ([run("p", "a"), run("p", "b", "gave-up")], Standing.TOUR),
    ],
)
def test_only_independent_methods_confirm(records, standing):
    verdict = judge(records)
    assert (verdict.findings["p"].standing, verdict.exit_status) == (standing, 0)


def test_a_checked_tour_refutes_any_majority():
    records = [no("a"), no("b"), run("p", "c")]
    verdict = judge(records)
    assert [verdict.status(record) for record in records] == ["wrong", "wrong", "found"]
    assert verdict.exit_status == 1
    assert "WRONG: a on p: it said infeasible, but c found" in " ".join(
        verdict_sentences(grid(records))
    )


def test_a_refuted_model_confirms_nothing_elsewhere():
    records = [no("liar"), no("a"), run("q", "liar", "infeasible"), run("q", "a")]
    assert judge(records).findings["p"].standing is Standing.UNCONFIRMED


@pytest.mark.parametrize("status", ["wrong", "error"])
def test_a_rejected_tour_or_a_crash_fails_the_comparison(status):
    records = [run("p", "a"), run("p", "b", status, reason="it broke")]
    assert judge(records).exit_status == 1
    assert f"{status.upper()}: b on p: it broke." in verdict_sentences(grid(records))


def test_infeasible_against_the_expected_answer_is_wrong():
    record = no("a", expected=Status.FOUND)
    verdict = judge([record])
    assert (verdict.status(record), verdict.exit_status) == ("wrong", 1)


@pytest.mark.parametrize(
    ("record", "certifications"),
    [
        (run("p", "a", expected=Status.INFEASIBLE), []),
        (no("a", expected=Status.FOUND), [CERTIFIED]),
        (run("p", "a"), [CERTIFIED]),
    ],
)
def test_checked_evidence_is_not_blamed_for_a_conflict(record, certifications):
    verdict = judge([record], certifications)
    assert (verdict.status(record), verdict.exit_status) == (record.status, 1)
    assert "CONFLICT on p" in " ".join(verdict_sentences(grid([record], certifications)))


@pytest.mark.parametrize(
    ("certifications", "evidence", "words"),
    [
        ([], "unanimous", "1 unanimous"),
        ([CERTIFIED, NOT_REACHED], "certified: colour counts", "1 certified"),
        (
            [NOT_REACHED],
            "unanimous; no certificate was reached: timeout after 10 s",
            "No certificate was reached for p",
        ),
    ],
)
def test_certified_is_told_from_unanimous(certifications, evidence, words):
    results = grid([no("a"), no("b")], certifications)
    assert by_name(agreement_table(results))["p"]["evidence"].text == evidence
    assert words in " ".join(verdict_sentences(results))


@pytest.mark.parametrize("outcome", ["infeasible", "timeout"])
def test_a_lone_answer_or_none_is_not_called_agreed(outcome):
    sentences = verdict_sentences(grid([run("p", "a", outcome), run("p", "b", "timeout")]))
    assert "agree" not in " ".join(sentences)


def test_a_tour_found_while_certifying_is_a_conflict():
    attempts = [Certification("p", False, "found a tour", None, found_tour=True), NOT_REACHED]
    verdict = judge([no("a"), no("b")], attempts)
    assert (verdict.findings["p"].standing, verdict.exit_status) == (Standing.UNDECIDED, 1)
