"""A git repository that knows nothing of the user's configuration."""

import os
import subprocess

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
ENVIRONMENT |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repository:
    def __init__(self, folder):
        self.folder = folder
        self.git("init", "--template=")

    def git(self, *arguments):
        command = ["git", "-c", f"core.excludesFile={os.devnull}", *arguments]
        options = {"cwd": self.folder, "env": ENVIRONMENT, "capture_output": True}
        return os.fsdecode(subprocess.run(command, check=True, **options).stdout)

    def add_all(self):
        """Run `git add -A`, and return the names that were new or changed."""
        changed = self.git("ls-files", "-z", "--others", "--modified", "--exclude-standard")
        self.git("add", "-A")
        return set(changed.split("\0")) - {""}

    def files(self):
        """Every file's content, by name."""
        paths = {path.relative_to(self.folder): path for path in self.folder.rglob("*")}
        return {
            name.as_posix(): path.read_bytes()
            for name, path in paths.items()
            if path.is_file() and name.parts[0] != ".git"
        }
