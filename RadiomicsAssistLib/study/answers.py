"""A reader's answer, and what is wrong with it. Needs only numpy."""

from dataclasses import dataclass, field

from RadiomicsAssistLib.study.plan import Form


@dataclass(frozen=True)
class Answer:
    diagnosis: str | None = None
    # The likelihood of the target condition, from 0 to 100.
    rating: int | None = None
    # By the questions' texts.
    extra: dict[str, str] = field(default_factory=dict)
    # In millimetres, LPS; for a picture, in pixels.
    mark: list[float] | None = None
    is_unreadable: bool = False


def what_is_missing(answer: Answer, form: Form) -> str:
    if answer.is_unreadable:
        return ""
    if answer.diagnosis not in form.classes:
        return "Choose a diagnosis."
    if answer.rating not in range(101):
        return f"Give the likelihood of {form.target}, from 0 to 100."
    unanswered = (question for question in form.questions if question.required and not answer.extra.get(question.text))
    return next((f"Answer this too: {question.text}" for question in unanswered), "")


def contradicts_itself(answer: Answer, form: Form) -> bool:
    """Whether the rating rules out that the diagnosis is the likeliest class."""
    if answer.is_unreadable or answer.rating is None:
        return False
    return answer.rating < 100 / len(form.classes) if answer.diagnosis == form.target else answer.rating > 50
