"""Sending a case of the scene to the engine, with no more of each image than the model reads. Plain Python."""

from collections.abc import Callable, Hashable
from typing import Any

from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.selection import Inputs, Scene


class CaseRequests:
    def __init__(self, engine: Engine, scene: Scene, on_change: Callable[[], None]) -> None:
        self._engine, self._scene, self._on_change = engine, scene, on_change
        self._margins: dict[Hashable, dict[str, int | None]] = {}
        self._open = 0

    @property
    def is_idle(self) -> bool:
        """Also of requests whose answer is no longer wanted."""
        return not self._open

    def margins(self, inputs: Inputs) -> dict[str, int | None]:
        """Known once such inputs have been sent."""
        return self._margins[inputs.model, *self._spacings(inputs).items()]

    def _spacings(self, inputs: Inputs) -> dict[str, tuple[float, ...]]:
        return {name: self._scene.image_spacing(image_id) for name, (image_id, _) in inputs.images.items()}

    def send(
        self, operation: str, inputs: Inputs, further: dict[str, Any], holds: Callable[[], bool], listener: Listener
    ) -> None:
        """`holds` is asked before each step whether the scene still has these inputs. If not, nothing more is heard."""

        def ask(name: str, then: Callable[[Any], None], **arguments: Any) -> None:
            def ending(with_it: Callable[[Any], None]) -> Callable[[Any], None]:
                def end(answer: Any) -> None:
                    self._open -= 1
                    if holds():
                        with_it(answer)
                    self._on_change()

                return end

            self._open += 1
            arguments["model"] = str(inputs.model[0])
            self._engine.request(name, arguments, Listener(ending(then), ending(listener.error), listener.progress))

        def send_case(margins: dict[str, int | None]) -> None:
            self._margins[geometry] = margins
            images = {
                name: self._scene.image_around(image_id, inputs.rois.get(name), margins[name])
                for name, (image_id, _) in inputs.images.items()
            }
            case = {"images": images, "rois": inputs.rois, "carried": inputs.carried, "clinical": inputs.clinical}
            ask(operation, listener.result, **case | further)

        spacings = self._spacings(inputs)
        if (geometry := (inputs.model, *spacings.items())) in self._margins:
            send_case(self._margins[geometry])
        else:
            ask("margins", send_case, spacings=spacings)
