"""One node of the scene, which keeps the module's state as JSON and is saved with it."""

import json
from typing import Any
from urllib.parse import quote, unquote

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
            text, object_hook=lambda item: node.GetNodeReference(item["$node"]) if "$node" in item else item
        )
        if state["format_version"] > FORMAT_VERSION:
            raise Refusal("The scene's results are from a newer RadiomicsAssist. Update it to see them.")
        self._known = text
        return dict(state)

    def write(self, state: dict[str, Any]) -> None:
        if not (node := slicer.mrmlScene.GetSingletonNode(_TAG, _CLASS)):
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(_TAG)
            node.SetModuleName(_TAG)
            node.SetHideFromEditors(True)
            node = slicer.mrmlScene.AddNode(node)
        node.RemoveNodeReferenceIDs(None)
        roles: dict[str, str] = {}

        def reference(other: Any) -> dict[str, str]:
            role = roles.setdefault(other.GetID(), f"node{len(roles)}")
            node.SetNodeReferenceID(role, other.GetID())
            return {"$node": role}

        text = json.dumps({"format_version": FORMAT_VERSION, **state}, default=reference)
        # Slicer's attributes do not keep every character, and none of these is special there.
        node.SetParameter(_PARAMETER, quote(text, safe=""))
        self._known = text

    def forget(self) -> None:
        self._known = ""


def _stored() -> str:
    node = slicer.mrmlScene.GetSingletonNode(_TAG, _CLASS)
    return unquote(node.GetParameter(_PARAMETER)) if node else ""
