"""Hand the rows of a delimited file to pandas' parser, in blocks and on several cores."""

import io
import os
import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.errors import check_memory
from affectbench.reading.factorized import factorize
from affectbench.reading.header import Header, decimal_mark
from affectbench.reading.lines import below, line_ends
from affectbench.reading.quotes import records

_BLOCK, _THREADS = 2**22, 4
_LONGEST_ID = 64
_PARSER_BYTES, _BYTES_A_BYTE = 2**23, 16
"""What the parser may take: at the start, and for each byte of a block."""
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789E", b"000000000e")


class Rows(NamedTuple):
    """Those of a file, or of a block."""

    too_wide: np.ndarray
    """Which have more cells than the header."""
    cells: dict[int, Any]
    """By place. A file's ids are a Categorical, and a block's are codes with their texts."""


class Parser:
    """Reads the cells at `places`, of which some are `numeric` and some are `ids`."""

    def __init__(
        self, header: Header, places: Collection[int], numeric: set[int], ids: set[int]
    ) -> None:
        self._header, self._places, self._numeric, self._ids = header, places, numeric, ids
        self._decimal, self._is_plain = decimal_mark(header), True
        self._id_types = _id_types(header, ids)

    def parse(self, content: bytes) -> Rows | None:
        """None if pandas fails. Raises OverflowError if the texts would fill the memory."""
        blocks = self._blocks(content, lambda at: content.find(b"\n", at) + 1 or len(content))
        if blocks is None and b'"' in content:
            # A block may have ended within a quoted cell. The ends of records are slow to find.
            ends = [record.end for record in records(content, self._header)][:-1]
            ends_or_last = [*ends, len(content)]
            blocks = self._blocks(content, lambda at: ends_or_last[bisect_right(ends, at)])
        if blocks is None:
            return None
        cells = {}
        for at in self._places:
            pieces = [block.cells.pop(at) for block in blocks]
            cells[at] = _categorical(pieces) if at in self._ids else np.concatenate(pieces)
        return Rows(np.concatenate([block.too_wide for block in blocks]), cells)

    def _spans(self, content: bytes, end_after: Callable[[int], int]) -> Iterator[memoryview]:
        """At least one. pandas pads short rows, so a block of them has fewer bytes."""
        start, view = below(content, self._header).tell(), memoryview(content)
        while True:
            size = _BLOCK
            while 2 * line_ends(view[start : start + size]) * self._header.width > _BLOCK:
                size //= 2
            yield view[start : (start := end_after(start + size))]
            if start == len(content):
                return

    def _blocks(self, content: bytes, end_after: Callable[[int], int]) -> list[Rows] | None:
        blocks, room = [], limits.TABLE_MEMORY_BYTES - len(content)
        # Only a large file can fill the memory, and counting takes time.
        is_large = 8 * len(content) > limits.TABLE_MEMORY_BYTES

        def with_size(span: memoryview) -> tuple[Rows | None, int]:
            block = self._block(span)
            return block, self._text_bytes(block) if block and is_large else 0

        # pandas changes the filters of warnings for a moment, which threads could make last.
        with warnings.catch_warnings(), ExitStack() as stack:
            pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS))
            stack.callback(pool.shutdown, cancel_futures=True)
            each = pool.map if len(content) > _BLOCK else map
            for block, size in each(with_size, list(self._spans(content, end_after))):
                if block is None:
                    return None
                blocks.append(block)
                if (room := room - size) < 0:
                    raise OverflowError
        return blocks

    def _text_bytes(self, block: Rows) -> int:
        texts = (c[1] if at in self._ids else c for at, c in block.cells.items())
        distinct = (set(cells) for cells in texts if cells.dtype == object)
        return sum(map(sys.getsizeof, chain.from_iterable(distinct)))

    def _block(self, span: memoryview) -> Rows | None:
        """Most files are plain, and take a third less time. Any other is read in full."""
        width = self._header.width
        if self._is_plain:
            found = self._read(span, width, self._id_types, na_filter=False)
            if found and all(found.cells[at].dtype != object for at in self._numeric):
                return found
            self._is_plain = False
        # The spare column catches cells that overflow the header.
        return self._read(span, width + 1, {}, na_values={at: [""] for at in self._numeric})

    def _read(
        self, span: memoryview, width: int, types: Mapping[int, str], **options: object
    ) -> Rows | None:
        """None if a row is wider, or if a cell may be longer than its type."""
        mark = self._header.separator
        # pandas does not check the width of its first row, so that is one of zeros.
        rows = b"".join([f"{mark.join('0' * width)}\n".encode(), span])
        # Of the other columns, one byte shows whether a cell is filled.
        dtypes = {
            at: types.get(at, object) if at in self._places else "S1"
            for at in set(range(width)) - self._numeric
        }
        check_memory(_PARSER_BYTES + _BYTES_A_BYTE * len(rows))
        try:
            frame = pd.read_csv(
                io.BytesIO(rows),
                sep=r"\s+" if mark == " " else mark,
                decimal=self._decimal,
                header=None,
                names=range(width),
                index_col=False,
                dtype=dtypes,
                keep_default_na=False,
                skip_blank_lines=False,
                # It slows the parser by a third.
                skipinitialspace=b" " in rows,
                low_memory=False,
                **options,
                **(_exact_floats(rows) if self._numeric else {}),
            )
        except pd.errors.ParserError as error:
            # With bytes in memory to read from, only a lack of memory makes the reading fail.
            if re.search(r"out of memory|read\(nbytes\)|IO callback", str(error)):
                raise MemoryError from None
            return None
        found = Rows(np.zeros(len(frame) - 1, bool), {})
        for at in range(len(self._header.names), width):
            found.too_wide[frame[at].to_numpy("S1")[1:] != b""] = True
        for at in self._places:
            cells = frame[at].to_numpy(types.get(at))[1:]
            if at in types and cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any():
                return None
            found.cells[at] = _coded(cells) if at in self._ids else _compact(cells)
        return found


def _id_types(header: Header, ids: set[int]) -> dict[int, str]:
    """Short ids are read as bytes, with room beyond the longest in the first rows."""
    longest = {
        at: max((len(row[at].encode()) for row in header.below if at < len(row)), default=0)
        for at in ids
    }
    return {at: f"S{(n + 12) // 8 * 8}" for at, n in longest.items() if n < _LONGEST_ID}


def _compact(cells: np.ndarray) -> np.ndarray:
    """A copy, which frees the parser's frame. Single digits, such as flags, take one byte."""
    is_digits = cells.dtype.kind == "i" and cells.min(initial=0) > -10 and cells.max(initial=0) < 10
    return cells.astype(np.int8 if is_digits else cells.dtype)


def _coded(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found = factorize(cells)
    return found.codes.astype(np.min_scalar_type(len(found.texts))), np.array(found.texts, object)


def _categorical(pieces: Sequence[tuple[np.ndarray, np.ndarray]]) -> pd.Categorical:
    merged, names = pd.factorize(np.concatenate([texts for _, texts in pieces]))
    cuts = np.cumsum([len(texts) for _, texts in pieces])
    places = np.split(merged.astype(np.min_scalar_type(-len(names) - 2)), cuts[:-1])
    codes = [own.take(piece[0]) for own, piece in zip(places, pieces, strict=True)]
    return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(names, object), validate=False)


def _exact_floats(rows: bytes) -> dict[str, str]:
    """Older pandas lets an exponent of ten digits wrap around, unless it parses slowly."""
    is_long = _OLD_PANDAS and b"e0000000000" in rows.translate(_DIGITS_TO_ZERO, b"+-")
    return {"float_precision": "round_trip"} if is_long else {}
