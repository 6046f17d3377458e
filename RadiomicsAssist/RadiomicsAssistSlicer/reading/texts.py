"""What the reading window and the panel say of a session."""

from slicer.i18n import tr as _

from RadiomicsAssistLib.study.clock import local_text
from RadiomicsAssistLib.study.plan import READS_FILE
from RadiomicsAssistLib.study.session import Session, Step


def progress(session: Session) -> str:
    plan, step = session.plan, session.step
    parts = [_("Round {number} of {count}").format(number=plan.round, count=plan.rounds)] * (plan.rounds > 1)
    if step:
        alike = [item for item in plan.items if item.is_practice == step.item.is_practice]
        text = _("Practice {number} of {count}") if step.item.is_practice else _("Case {number} of {count}")
        parts += [text.format(number=alike.index(step.item) + 1, count=len(alike))]
        parts += [_("with the model") if step.is_aided else _("without the model")]
    return "  ·  ".join(parts)


def standing(session: Session) -> str:
    plan = session.plan
    if step := session.step:
        text = _("Reader: {name}. Cases read: {done} of {count}. Each answer is saved at once, and is final.")
        return f"{text.format(name=plan.reader, done=step.place, count=len(plan.items))}\n{plan.instructions}".strip()
    text = _("This round is complete. Send the coordinator the package, or its file {file}.").format(file=READS_FILE)
    if opens := session.next_round_opens:
        text += "\n" + _("Your next round opens on {date} at the earliest.").format(date=local_text(opens))
    return str(text)


def clock_notice(session: Session) -> str:
    text = _("This computer's clock is behind, or was set back. Please correct it. The coordinator will be told.")
    return str(text) * session.clock_went_back


def earlier(session: Session, step: Step) -> str:
    if not (answer := session.earlier_answer(step)):
        return ""
    text = _("Without the model you answered: {diagnosis}, {rating}.")
    return str(text).format(diagnosis=answer.diagnosis, rating=answer.rating)
