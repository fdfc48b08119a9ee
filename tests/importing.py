"""A source folder to fill in, for tests of `import`."""

import pandas as pd


class Importing:
    """Runs `import` from the folder `source` into the folder `output`."""

    def __init__(self, cli, folder):
        self.cli, self.source, self.output = cli, folder / "source", folder / "data"
        self.source.mkdir()

    def put(self, name, content):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, corpus, *options, code=0, sources=None):
        sources = sources or [self.source]
        result = self.cli("import", corpus, *sources, "--output", self.output, *options)
        assert result.exit_code == code, result.output
        return result.output

    def labels(self, phase, track, name="labels.csv"):
        return pd.read_csv(self.output / phase / track / name, dtype=str, keep_default_na=False)

    def remarks(self):
        """The report's rows as (action, line, reason)."""
        (path,) = self.output.glob("import-*.csv")
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        return [(r.action, int(r.line) if r.line else None, r.reason) for r in rows.itertuples()]

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.output.rglob("*")}
