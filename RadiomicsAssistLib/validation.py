"""Checking user-supplied structures against their schemas."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from RadiomicsAssistLib.errors import Refusal


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Schema)


def validated(schema: type[S], data: object, complaint: str) -> S:
    """`data` as a `schema`, or a refusal that opens with `complaint` and names each faulty key."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:5]:
            reason = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
            faults.append(": ".join(filter(None, [".".join(map(str, fault["loc"])), reason])))
        raise Refusal(f"{complaint}: {'; '.join(faults)}.") from None
