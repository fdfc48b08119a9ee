"""The fields of our objects that a template may read. `pages/README.md` lists the same."""

from typing import Any

from jinja2 import Environment

from affectbench.metrics.metric import Metric
from affectbench.reading.columns import Column
from affectbench.reference import Manifest
from affectbench.settings import Setting
from affectbench.targets import Reading, Target
from affectbench.targets.words import Vocabulary
from affectbench.track import EntryFile, Score, Timing, Track
from affectbench_toolkit.bundle.plan import PlannedPhase

FIELDS: dict[type, str] = {
    PlannedPhase: "name folder start end daily total model_seconds blind withheld private "
    "hides_output has_media manifests",
    Manifest: "track items settings",
    Track: "name title description citation second_hand kind item_name language modalities "
    "entries_per_day file any_name id public group breakdown time targets answered scores "
    "in_seconds confidence headline metrics options files_for import_command partial entry_columns",
    Timing: "column step tolerance tail",
    Target: "name type about optional examples ignore columns reading read_answer classes "
    "scored_classes vocabulary low high bounded names threshold separator max_length is_text "
    "is_single is_continuous is_wide has_classes fault stand_in explained",
    Reading: "question after",
    Vocabulary: "aliases",
    Score: "key title about low high better optional partial metric formula function targets per "
    "over between iou ious same_class classes words",
    Metric: "name explained topic",
    EntryFile: "name template_name written_name is_jsonl form dataset max_rows columns",
    Column: "name about optional examples",
    Setting: "name about signed",
}


class PageEnvironment(Environment):
    """Offers no other field, so that a page does not come to rest on one that we rename."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        """For `a.b`."""
        if type(obj).__module__.startswith("affectbench"):
            offered = next((names for kind, names in FIELDS.items() if isinstance(obj, kind)), "")
            if attribute not in offered.split():
                return self.undefined(obj=obj, name=attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """For `a["b"]`, and for filters such as `map`."""
        is_ours = type(obj).__module__.startswith("affectbench")
        return self.getattr(obj, argument) if is_ours else super().getitem(obj, argument)
