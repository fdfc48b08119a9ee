"""The two ways a run can fail, with their exit codes."""

from collections.abc import Sequence

from affectbench.problems import Finding, Findings, describe


class Rejected(Exception):
    """The entry is invalid. `problems` says why; `warnings` may hold further hints."""

    exit_code = 1

    def __init__(self, problems: Sequence[Finding], warnings: Sequence[Finding] = ()) -> None:
        super().__init__(problems, warnings)
        self.problems = tuple(problems)
        self.warnings = tuple(warnings)

    def __str__(self) -> str:
        return "The entry is rejected.\n" + describe([*self.problems, *self.warnings])


class OrganizerError(Exception):
    """The organizer's data or configuration is at fault. The message never quotes a label."""

    exit_code = 3

    def __str__(self) -> str:
        return f"The organizer's data or configuration is at fault: {super().__str__()}"


class NoReference(OrganizerError):
    """The path, phase or track that was given as the reference leads to none."""

    def __str__(self) -> str:
        return f"Check the reference: {self.args[0]}"


def raise_problems(findings: Findings, what: str = "the reference") -> None:
    """Stop if one of the organizer's files has any."""
    if findings.problems:
        raise OrganizerError(f"{what} cannot be used.\n{describe(findings.problems)}")
