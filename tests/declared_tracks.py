"""Declarations that use every kind, target type and column role, for tests of what derives."""

from affectbench.declarations.catalogue import catalogue
from affectbench.declarations.resolver import named_track

DECLARATIONS = {
    "intensity": """
id: [id]
public: [emotion, text]
breakdown: sex
targets:
  intensity: {type: number}
  risk: {type: number, range: [0, 1]}
  grade: {type: number, range: [0, 4], optional: true}
scores:
  error: {metric: mae, target: intensity}
  r: {metric: pearson, target: intensity, per: emotion}
  strong: {metric: spearman, target: intensity, where: intensity >= 50 and emotion == 'joy'}
  area: {metric: auc, target: risk, where: age > 64 and risk >= 0}
  kappa: {metric: quadratic_kappa, target: grade}
""",
    "shared": """
id: [dialogue, turn]
targets:
  sign: {type: class, classes: [down, up], by_sign: true}
  rating: {type: number, range: [-3, 3]}
  few: {type: class, truth: mood, classes: [glad, sad], ignore: [cross]}
  many: {type: class, truth: mood, classes: [glad, sad, cross]}
  tags: {type: set, classes: [irony, sarcasm, pun], ignore: ["?"]}
  units: {type: labels, columns: [AU1, AU2], ignore: [""], threshold: 0.5}
scores:
  acc: {metric: accuracy, target: [sign, few, many]}
  top: {metric: accuracy, target: many, where: rating == 3}
  seven: {metric: accuracy, target: rating, map: round(x)}
  tag_f1: {metric: micro_f1, target: tags}
  unit_f1: {metric: macro_f1, target: units}
""",
    "words": """
id: [id]
targets:
  emotions: {type: set}
  reason: {type: text}
scores:
  own: {function: "rules.py:same"}
  rouge: {metric: rouge_l, target: reason}
""",
    "joystick": """
kind: traces
id: [viewer, video]
time: {column: time, step: 0.04}
targets:
  valence: {type: number, range: [-1, 1], ignore: [-5]}
  state: {type: class, classes: [calm, tense]}
scores:
  rms: {metric: rmse, target: valence, where: time >= 4}
  ccc: {metric: ccc, target: valence}
  state_f1: {metric: macro_f1, target: state}
""",
    "laughs": """
kind: intervals
id: [video]
group: show
scores:
  f1: {metric: spotting_f1}
  strict: {metric: spotting_f1, iou: 0.75, where: camera == 'close'}
""",
    "asked": """
id: [clip, question]
targets:
  answer: {type: text}
  faces: {type: number, range: [1, 5], from: answer, question: How many faces?}
scores:
  faces_mae: {metric: mae, target: faces}
""",
}
NAMES = [*catalogue(), *DECLARATIONS]
_RULES = "def same(truth, entry):\n    return float((truth.emotions == entry.emotions).mean())\n"


def track_named(name, folder):
    if name not in DECLARATIONS:
        return named_track(name)
    (folder / "rules.py").write_text(_RULES)
    (folder / f"{name}.yaml").write_text(DECLARATIONS[name])
    return named_track(folder / f"{name}.yaml")
