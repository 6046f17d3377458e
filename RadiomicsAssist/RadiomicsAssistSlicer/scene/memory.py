"""One node of the scene, which keeps the module's state as JSON and is saved with it."""

import base64
import json
from typing import Any

import slicer

from RadiomicsAssistLib.errors import Refusal

FORMAT_VERSION = 1
_TAG, _CLASS, _PARAMETER = "RadiomicsAssist", "vtkMRMLScriptedModuleNode", "State"


class SceneMemory:
    """Nodes may stand anywhere in the state. They are kept as references, since Slicer renumbers nodes on import."""

    def __init__(self) -> None:
        self._known = ""

    @property
    def is_unread(self) -> bool:
        """Whether a scene has brought a state that the panel has not taken up."""
        return _stored() not in ("", self._known)

    def read(self) -> dict[str, Any]:
        node, text = slicer.mrmlScene.GetSingletonNode(_TAG, _CLASS), _stored()
        state = json.loads(
            base64.b64decode(text),
            object_hook=lambda item: node.GetNodeReference(item["$node"]) if "$node" in item else item,
        )
        if state["format_version"] > FORMAT_VERSION:
            raise Refusal("The scene's results are from a newer RadiomicsAssist. Update it to see them.")
        self._known = text
        return dict(state)

    def write(self, state: dict[str, Any]) -> None:
        """It is kept up to date, since Slicer does not announce every way of saving a scene."""
        roles: dict[str, str] = {}

        def reference(other: Any) -> dict[str, str]:
            return {"$node": roles.setdefault(other.GetID(), f"node{len(roles)}")}

        text = json.dumps({"format_version": FORMAT_VERSION, **state}, default=reference)
        # Slicer's parameters do not keep every character.
        text = base64.b64encode(text.encode()).decode()
        if not (node := slicer.mrmlScene.GetSingletonNode(_TAG, _CLASS)):
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(_TAG)
            node.SetModuleName(_TAG)
            node = slicer.mrmlScene.AddNode(node)
        self._known = text
        node.SetParameter(_PARAMETER, text)
        for node_id, role in roles.items():
            node.SetNodeReferenceID(role, node_id)

    def forget(self) -> None:
        self._known = ""


def _stored() -> str:
    node = slicer.mrmlScene.GetSingletonNode(_TAG, _CLASS)
    return str(node.GetParameter(_PARAMETER)) if node else ""
