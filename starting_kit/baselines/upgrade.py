"""Read model files of format 1, in which each of seven tracks had a layout of its own.

A layout is known by its keys. The result predicts what the file did when it was written.
"""

from typing import Any

import numpy as np

Parameters = dict[str, Any]

_ACOUSTICS, _FACE_MOTION = {"kind": "acoustics"}, {"kind": "face_motion"}


def _linear(weights: Any, bias: Any) -> Parameters:
    return {"weights": weights, "bias": bias, "bands": [0]}


def _classifier(*old: Parameters, shares: Any = (1,)) -> Parameters:
    linear = {str(at): _linear(one["weights"], one["bias"]) for at, one in enumerate(old) if one}
    return {"names": next(one for one in old if one)["classes"], "shares": shares, "linear": linear}


def _numbers(ridge: Parameters, names: list[str], **more: Any) -> Parameters:
    rows = zip(names, ridge["weights"][:, None], ridge["bias"][:, None], strict=True)
    common = {"shares": [1], "decimals": 3, **more}
    return {n: {"names": [n], "linear": {"0": _linear(w, b)}, **common} for n, w, b in rows}


def _fused(old: Parameters) -> tuple[list[Parameters], Parameters]:
    heads = {}
    for label, fitted in old["labels"].items():
        text, audio = (fitted["classifiers"].get(source, {}) for source in ("text", "audio"))
        share = float(fitted["audio_share"]) if text and audio else float(not text)
        for count in ("",) if label == "sentiment" else ("7", "4"):
            heads[label + count] = _classifier(text, audio, shares=[1 - share, share])
    terms = {"terms": old["terms"]["names"], "idf": old["terms"]["idf"]}
    tfidf = {"kind": "tfidf", "token": r"\[[a-z/]+\]|\S", **terms}
    hears = "audio" in old["labels"]["emotion"]["classifiers"]
    return [tfidf, *[_ACOUSTICS] * hears], {"heads": heads}


def _questions(old: Parameters) -> Parameters:
    known = old["known"]
    classes = {n: {"model": _classifier(old[n]), "known": known[n]} for n in ("coarse", "fine")}
    answers = {"answer": known["answer"]}
    return {"questions": known["question"], "answers": answers, "classes": classes}


def _parts(old: Parameters) -> tuple[list[Parameters], Parameters]:
    """The encoders, and what was learned."""
    if "terms" in old:
        return _fused(old)
    if "known" in old:
        return [_FACE_MOTION], {"questions": _questions(old)}
    if "emotion" in old:
        return [_FACE_MOTION], {
            "half_event": 0.185,
            "heads": {"emotion": _classifier(old["emotion"])},
        }
    if "captions" in old:
        known = {"features": {"0": old["features"]}, "questions": np.array([], str)}
        return [_ACOUSTICS], {"retrieval": known | {"targets": old["captions"]}}
    if "classes" in old:
        return [_ACOUSTICS], {"heads": {"EmoClass": _classifier(old)}}
    if "ridge" in old:
        names = ["Arousal", "Valence", "Dominance"]
        return [_ACOUSTICS], {"heads": _numbers(old["ridge"], names, smoothing=old["smoothing"])}
    return [_ACOUSTICS], {"heads": _numbers(old, ["EmoAct", "EmoVal", "EmoDom"])}


def from_format_1(old: Parameters) -> Parameters:
    """The same model in today's format."""
    encoders, learned = _parts(old)
    return {"encoders": {str(at): one for at, one in enumerate(encoders)}, "learned": learned}
