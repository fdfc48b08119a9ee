import io
import os
import zipfile

import pytest

from affectbench.files import zips


def test_order_time_and_permissions_do_not_change_the_bytes(tmp_path):
    (tmp_path / "b").write_bytes(b"b" * 1000)
    (tmp_path / "b").chmod(0o700)
    os.utime(tmp_path / "b", (10**9, 10**9))
    zips.write(tmp_path / "one.zip", {"in/b.csv": tmp_path / "b", "ä.png": b"a"})
    zips.write(other := io.BytesIO(), {"ä.png": b"a", **zips.under("in", {"b.csv": b"b" * 1000})})
    assert (tmp_path / "one.zip").read_bytes() == other.getvalue()
    with zipfile.ZipFile(other) as archive:
        assert archive.read("in/b.csv") == b"b" * 1000 and archive.read("ä.png") == b"a"
        assert archive.getinfo("in/b.csv").compress_size < 100


@pytest.mark.slow
def test_a_large_file_is_streamed_whole(tmp_path):
    with (tmp_path / "large").open("wb") as stream:
        stream.seek(120_000_000)
        stream.write(b"end")
    zips.write(tmp_path / "a.zip", {"large.wav": tmp_path / "large"})
    assert zipfile.Path(tmp_path / "a.zip", "large.wav").read_bytes() == bytes(120_000_000) + b"end"
