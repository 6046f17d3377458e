"""Importing, exporting and removing models."""

from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.archive import title_of
from RadiomicsAssistLib.models.copying import copy_model
from RadiomicsAssistLib.models.library import SUFFIX, library_folder
from RadiomicsAssistLib.models.needs import needs_of
from RadiomicsAssistSlicer.jobs import Jobs
from RadiomicsAssistSlicer.panel.model_chooser import ModelChooser, model_files
from RadiomicsAssistSlicer.panel.widgets import ask_where_to_save, confirm


class LibraryMenu:
    def __init__(self, button: Any, models: ModelChooser, jobs: Jobs) -> None:
        self._models, self._jobs = models, jobs
        button.setMenu(menu := qt.QMenu(button))
        menu.addAction(_("Open a model file…")).connect("triggered()", lambda: models.browse(models.add))
        menu.addAction(_("Import into the library…")).connect("triggered()", lambda: models.browse(self.import_file))
        menu.addAction(_("Export this model…")).connect("triggered()", self._browse_export)
        removal = menu.addAction(_("Remove it from the library"))
        removal.connect("triggered()", self.remove)
        menu.connect("aboutToShow()", lambda: removal.setEnabled(self._is_in_library))

    @property
    def _is_in_library(self) -> bool:
        return self._models.path is not None and self._models.path.parent == library_folder()

    def import_file(self, path: Path) -> None:
        def imported(kept: str) -> str:
            self._models.add(Path(kept))
            return str(_("{name} is in the library.")).format(name=Path(kept).stem)

        self._jobs.start(_("Checking the model"), "import_model", lambda: {"path": str(path)}, imported)

    def export(self, target: Path) -> None:
        question = _("This model holds scaled features of its training cases. Export it all the same?")
        try:
            if (path := self._models.path) and (not needs_of(path).holds_cases or confirm(question)):
                copy_model(path, target)
                self._jobs.drop(_("Wrote {path}").format(path=target))
        except (Refusal, OSError) as error:
            self._jobs.drop(str(error))

    def remove(self) -> None:
        question = _("Delete {name} from the library? Export it first if this is your only copy.")
        if (path := self._models.path) and self._is_in_library and confirm(question.format(name=path.stem)):
            path.unlink(missing_ok=True)
            self._models.drop_chosen()

    def _browse_export(self) -> None:
        path = self._models.path
        if path and (target := ask_where_to_save(_("Export the model"), title_of(path) + SUFFIX, model_files())):
            self.export(target)
