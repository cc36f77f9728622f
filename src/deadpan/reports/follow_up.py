"""Writing the rows to follow up, in an order that is known only once the whole file has been read."""

import pickle
from array import array
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from deadpan.tables.formats import choose_format
from deadpan.tables.table import Extended, Output, Row, Table
from deadpan.tables.writing import write_table


class RowStore:
    """Rows kept in a temporary file, since they can be a large part of a million."""

    def __init__(self, source: Table, file: IO[bytes]) -> None:
        self._source = source
        self._file = file
        self._places = array("q")
        self._offsets = array("q")

    def add(self, place: int, row: Row) -> None:
        """Places must rise."""
        self._places.append(place)
        self._offsets.append(self._file.tell())
        pickle.dump(list(row), self._file)

    def write(self, path: str, places: NDArray[np.intp]) -> None:
        """Write the rows at these places as a table, in this order."""
        source = self._source
        table = Table(source.columns, nested_fields=source.nested_fields, byte_order_mark=source.byte_order_mark)
        table.fill(self._rows(places))
        output = Output(table, [], (Extended(batch, []) for batch in table.batches))
        # The list is made to be opened in a spreadsheet, so formulas are always escaped.
        write_table(path, choose_format(path, None, "--follow-up"), output, escape_formulas=True)

    def _rows(self, places: NDArray[np.intp]) -> Iterator[Row]:
        for index in np.searchsorted(self._places, places):
            self._file.seek(self._offsets[index])
            yield pickle.load(self._file)
