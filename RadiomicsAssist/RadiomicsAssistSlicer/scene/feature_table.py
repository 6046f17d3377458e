"""Features as a table node: a row for each feature and a column for each segment."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk

from RadiomicsAssistLib.tables.writing import Row


def add_feature_table(name: str, results: list[tuple[str, dict[str, float | None]]]) -> Any:
    features = list(dict.fromkeys(feature for _, values in results for feature in values))
    table, names = vtk.vtkTable(), vtk.vtkStringArray()
    names.SetName("feature")
    for feature in features:
        names.InsertNextValue(feature)
    table.AddColumn(names)
    for segment, values in results:
        column = numpy_to_vtk(np.array([values.get(feature) for feature in features], float), deep=True)
        # A second column of the same name would replace the first.
        candidates = (segment, *(f"{segment} ({number})" for number in range(2, len(results) + 2)))
        column.SetName(next(title for title in candidates if title and not table.GetColumnByName(title)))
        table.AddColumn(column)
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTableNode", slicer.mrmlScene.GetUniqueNameByString(name))
    node.SetAndObserveTable(table)
    node.SetLocked(True)
    return node


def rows_by_segment(node: Any) -> list[Row]:
    """The table turned as `extract --cases` writes it."""
    names, *columns = (node.GetTable().GetColumn(number) for number in range(node.GetNumberOfColumns()))
    features = [names.GetValue(row) for row in range(node.GetNumberOfRows())]
    return [
        {"segment": column.GetName()} | {feature: column.GetValue(row) for row, feature in enumerate(features)}
        for column in columns
    ]
