"""What a coordinator decides about a reader study."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, field_validator, model_validator

from RadiomicsAssistLib.cases.intake import Name
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.parameter_files import read_yaml
from RadiomicsAssistLib.study import hanging
from RadiomicsAssistLib.tables.reading import repeated
from RadiomicsAssistLib.training.protocol import Text
from RadiomicsAssistLib.validation import Schema, validated

Design = Literal["crossover", "unaided-first", "sequential"]
Words = Annotated[Text, Field(min_length=1)]


class Arm(Schema):
    # Columns of the case list or of the clinical table. In the aided arm, None is as in the unaided one.
    clinical: list[Text] | None = None
    # None shows it if every case has one; in the aided arm, as in the unaided one.
    roi: bool | None = None


class AidedArm(Arm):
    waterfall: bool = True


class ExtraQuestion(Schema):
    text: Words
    choices: list[Words] = []
    required: bool = False


class Settings(Schema):
    title: Text = "Reader study"
    instructions: Text = ""
    cases: Text
    clinical_table: Text | None = None
    truth: Text
    # The truth column's values, each with the model's class that it means.
    classes: dict[Text, Text] = {}
    # By default the second of two classes.
    target: Text | None = None
    model: Text
    # For a model without fingerprints: the coordinator's word that it was trained on none of the cases.
    cases_are_unseen: bool = False
    # Each with the years of experience, where known.
    readers: Annotated[dict[Words, NonNegativeFloat | None], Field(min_length=1, max_length=200)]
    senior_years: NonNegativeFloat = 5
    design: Design = "crossover"
    washout_days: Annotated[float, Field(ge=0, le=3650)] = 28
    # How many to draw from the list, or their IDs.
    practice: NonNegativeInt | list[Text] = 2
    seed: NonNegativeInt = 0
    # The columns of the images to show. By default the model's inputs.
    images: Annotated[list[Name], Field(max_length=6)] = []
    register_images: bool = False
    layout: str = "auto"
    window: str | None = None
    unaided: Arm = Arm()
    aided: AidedArm = AidedArm()
    questions: list[ExtraQuestion] = []
    lesion_mark: bool = False
    margin: Annotated[float, Field(gt=0, lt=0.5)] | None = None
    # What is made up, if anything is. Every report of the study then says so.
    simulated: Text = ""

    @field_validator("readers", mode="before")
    @classmethod
    def _allow_list_of_names(cls, names: object) -> object:
        if isinstance(names, list) and (twice := repeated(str(name) for name in names)):
            raise ValueError(f"{twice} is listed twice")
        return dict.fromkeys(map(str, names)) if isinstance(names, list) else names

    @field_validator("questions", mode="before")
    @classmethod
    def _allow_bare_texts(cls, questions: object) -> object:
        if not isinstance(questions, list):
            return questions
        return [{"text": question} if isinstance(question, str) else question for question in questions]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key, value, known in (
            ("layout", self.layout, hanging.LAYOUTS),
            ("window", self.window, hanging.WINDOW_NAMES),
        ):
            if value is not None and value not in known:
                raise ValueError(f"{key} must be one of {listed(known)}")
        for names in (self.readers, [question.text for question in self.questions]):
            if twice := repeated(" ".join(name.casefold().split()) for name in names):
                raise ValueError(f"'{twice}' is listed twice")
        return self


def settings_from(content: Any, name: str = "the study's settings") -> Settings:
    return validated(Settings, content, f"Correct {name}")


def read_settings(path: Path) -> Settings:
    """Its paths are relative to its own folder."""
    if not isinstance(content := read_yaml(path, "settings file", "Check the path."), dict):
        raise Refusal(f"Correct {path}: it needs keys such as 'cases', 'truth', 'model' and 'readers'.")
    return settings_from(content, str(path))
