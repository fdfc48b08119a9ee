"""What is read out of a model's answer. Each line is `answer => what counts`."""

import random
import re

import numpy as np
import pandas as pd
import pytest
import yaml

import affectbench
from affectbench.metrics.mentions import Lexicon

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack")
EMOTIONS = "type: class, classes: [anger, fear, sadness]"
READINGS = {
    EMOTIONS: r"""
        Angry. => anger
        not fear but anger => anger
        anger, not fear => anger
        Not fear, anger. => anger
        No, it is anger => anger
        no it's anger => anger
        Anger rather than fear or sadness => anger
        Instead of fear, she shows anger => anger
        It's neither fear nor sadness; it's anger => anger
        neither fear, sadness nor anger => -
        not fear, sadness, or anger => -
        She isn’t angry at all => -
        I don't think she is angry => -
        I do not think the answer is anger => -
        She does not appear to be very angry => -
        She is not really showing the actor's anger => -
        There is no clear sign of anger => -
        No signs of tension, stress, or anger => -
        Nothing in the face suggests anger => -
        Anger is not present => -
        Anger and fear are absent. Sadness. => sadness
        It is unlikely to be fear => -
        anything but anger => -
        nothing but anger => anger
        non-angry => -
        Is it fear? No. It is anger. => anger
        not only anger but also fear => -
        She is not just angry => anger
        No doubt she is angry => anger
        Without a doubt anger => anger
        She can't hide her anger => anger
        She does not smile and looks sad => sadness
        The lack of a smile suggests sadness => sadness
        The man who is not smiling is sad => sadness
        It may be fear. **Answer**: anger => anger
        Fear? Sadness?\n### Final Answer\n\nAnger => anger
        Answer: fear. Wait, the answer is anger. => anger
        The answer is anger because fear would widen the eyes => anger
        Answer: anger. Fear would widen the eyes. => anger
        Answer: the brows are low. That is anger, not fear. => anger
        Fear or sadness, so $\boxed{\text{Anger}}$ => anger
        Fear or sadness <|begin_of_box|>anger<|end_of_box|> => anger
        <think>Answer: fear</think>Sad? <answer>anger</answer> => anger
        Anger. That is my final answer. => anger
        Fear is possible. Final answer: neutral => -
        Emotion: anger\nExplanation: it looks a little like fear => anger
        ```json\n{"reason": "close to fear", "emotion": "anger"}\n``` => anger
        {"answer": "anger", "runner_up": "fear"} => anger
        {"anger": "yes", "fear": "no", "sadness": "no"} => anger
        {'anger': False, 'fear': True} => fear
        {"anger": false} => -
        {"anger": 0.2, "fear": 0.7, "sadness": 0.1} => fear
        anger: 30%, fear: 70% => fear
        {"anger": 0.5, "fear": 0.5} => -
        Anger isn't what I see => -
        I doubt it is anger => -
        I do not, however, think she is angry => -
        She barely looks angry => -
        It is false that she is angry => -
        Fear is possible.\nPrediction: anger => anger
        Brows rise in fear and fall in anger. Label: anger => anger
        It may be fear, but I think the answer is anger => anger
        Answer: anger. It could also be fear. => -
        Answer: anger, answer: fear => -
        Answer: fear, final answer: anger => anger
        \boxed{anger}/\boxed{fear} => -
        Anger, not to mention fear => -
        Anger: not present => -
        Anger is clearly absent => -
        Fear is definitely not it. Anger. => anger
        Anger cannot be seen, and fear would be wrong => -
        Anger: none => -
        Fear? Not at all. Anger. => anger
        She is not, in my view, angry => -
        Fear or sadness.\n\n### Answer\nAnger => anger
        I am unable to detect anger => -
        Without smiling she expresses anger => anger
        anger or fear => -
        The answer is anger or fear => -
        The answer is anger, or the answer is fear => -
        Answer: anger. Or maybe fear. => -
        Answer: anger. Alternative answer: fear => -
        Answer:\n- anger\n- fear => -
        \boxed{anger} or \boxed{fear} => -
        \boxed{anger}, \boxed{fear} => -
        I can't decide between anger and fear => -
        Not sure if it's anger, maybe fear => -
        I cannot tell whether she is angry => -
        Anger, but I cannot rule out fear => -
        anger, if not fear => -
    """,
    f"{EMOTIONS}, after: 'mood [is]'": r"""
        Fear shows too, but the mood is anger => anger
        The mood is \boxed{anger}, and the cause is \boxed{fear} => anger
        The mood is anger or fear => -
        The mood is not anger => -
        I don't think the mood is anger, but fear => fear
        The mood is fear, or the mood is anger. Final answer: anger => anger
    """,
    "type: class, classes: [开心, 愤怒, 不安, 满意, 不满]": """
        不是愤怒，而是开心 => 开心
        是开心而非愤怒 => 开心
        并非愤怒、不安或不满，是开心 => 开心
        他不太开心 => -
        一点也不开心 => -
        没有明显的愤怒 => -
        反而非常开心 => 开心
        无奈又愤怒 => 愤怒
        不错，很开心 => 开心
        无比开心 => 开心
        他不显得开心，也未检测到愤怒 => -
        愤怒并不存在，是开心 => 开心
        缺乏活力显得不安 => 不安
        与其说是愤怒，不如说是不安 => 不安
        他很不安 => 不安
        他不满意 => 不满
        不仅开心，而且满意 => -
        可能是愤怒或不安。答案是：开心 => 开心
        答案是开心或者满意 => -
        不确定是不是开心，也许是满意 => -
        ｛＂开心＂：＂否＂，＂愤怒＂：＂是＂｝ => 愤怒
    """,
    "type: class, classes: ['yes', 'no']": """
        No. => no
        No, it is not. => no
        Yes, there is no smile => yes
        There is no smile => no
        No doubt: yes => yes
        I have no idea => -
        yes or no really => -
        {"smile": "no"} => no
        {"yes": 0.2, "no": 0.8} => no
    """,
    "type: class, classes: [ironic, not ironic, no opinion, not known]": """
        It isn't ironic => not ironic
        not really ironic => not ironic
        No, ironic => ironic
        There is no opinion => no opinion
        It is not known => not known
    """,
    "type: class, classes: [A, B, C, D, I]": """
        (B) => B
        B. A sad face => B
        (B) A sad face => B
        B - A sad face => B
        a => A
        A. Happy => A
        Option A fits => A
        The answer is A because B is a stretch => A
        A is right => A
        A matches the tone => A
        A person smiles, so I'd say c => C
        I think it is B => B
        The answer is I. => I
        选A => A
        B: No => B
        Answer: A person smiles => -
        I can offer a guess => -
        N/A => -
        THE ANSWER IS A BIT UNCLEAR => -
        It is a B => B
        A or B => -
        A B => -
        not A but B => B
    """,
    "type: class, classes: [-1, 0, 1]": """
        −1 => -1
        It is -1. => -1
        +1 => 1
        minus one => -1
        负1 => -1
        It is 1.0 => 1
        From -1 to 1, I say 0 => 0
        0.5 => -
        0/1 => -
        -1 or 1 => -
    """,
    "type: class, classes: [1, 2, 3, 4, 5]": """
        4/5 => 4
        The one that fits is 3 => 3
        3-4 => -
        3,4 => -
        I cannot pick one => -
    """,
    "type: class, classes: [A+, A, A-]": "It is A-. => A-\nA+, surely => A+",
    "type: number, range: [-1, 1]": r"""
        –0.5 => -0.5
        minus 0.5 => -0.5
        negative .5 => -0.5
        minus zero point five => -0.5
        效价为-0.5 => -0.5
        负零点五 => -0.5
        －０．５ => -0.5
        -0,5 => -0.5
        0,125 => 0.125
        .75 => 0.75
        1e-3 => 0.001
        3/5 => 0.6
        \boxed{-\frac{1}{4}} => -0.25
        75% => 0.75
        Valence - 0.5 => 0.5
        On a scale from -1 to 1, it is 0.25. => 0.25
        Between -1 and +1: 0.25 => 0.25
        Valence in [-1, 1]: 0.25 => 0.25
        {"confidence": 0.9, "valence": -0.5} => -0.5
        0.25-0.5 => 0.25?
        7 => 1?
    """,
    "type: number, range: [1, 5]": r"""
        4 out of 5 => 4
        four out of five => 4
        4/5 => 4
        two and a half => 2.5
        三分半 => 3.5
        Rating (1-5): 2 => 2
        From 1 (calm) to 5 (tense), 2 => 2
        Where 1 is calm and 5 is tense, I give 2 => 2
        满分5分，我给4分 => 4
        On a 5-point scale, 3 => 3
        not 2 but 3 => 3
        It could be 2 or 3. Final answer: 3 => 3
        1,250 => 1.25
        4/10 => 4?
        2 or 3 => 2?
    """,
    "type: number, range: [0, 10000]": r"""
        1,200 => 1200
        one hundred and twenty-one => 121
        有一些表情，一共十二个 => 12
        two thousand => 2000
        There are none => 0
        The 2nd clip has AU4 in 3 frames => 3
        1. Look.\n2. Count.\nThere are 7. => 7
        I cannot count them => 0?
    """,
    "type: set, classes: [anger, fear, sadness]": r"""
        anger and fear, but not sadness => anger;fear
        not only anger but also fear => anger;fear
        neither anger nor fear =>
        Present: sadness. Absent: fear, anger. => sadness
        Present:\n- fear\nNot present:\n- anger\n- sadness => fear
        {"anger": "yes", "fear": "no", "sadness": true} => anger;sadness
        {"anger": 0.9, "fear": 0.2, "sadness": 0.6} => anger;sadness
        Sadness is possible. Answer:\n- anger\n- fear => anger;fear
        Sadness is possible. Answer: none =>
    """,
    "type: set": r"""
        The units are: Jaw Drop and dimpler. => dimpler;jaw drop
        ['let down', 'calm'] => calm;let down
        calm, but not tense => calm
        {"calm": true, "on edge": false} => calm
        {"moods": ["calm", "shy"], "reason": "she is still"} => calm;shy
        Maybe tense. Final answer: calm; shy => calm;shy
        情绪是平和、不安和无奈 => 不 安;平 和;无 奈
        1. calm\n2. shy => calm;shy
        none =>
    """,
}
METRICS = {"class": "accuracy", "number": "mae", "set": "item_f1"}


def declare(folder, target):
    read = yaml.safe_load(f"{{{target}, from: answer, question: Well}}")
    declaration = {
        "id": ["id"],
        "public": ["question"],
        "targets": {"answer": {"type": "text"}, "read": read},
        "scores": {"s": {"metric": METRICS[read["type"]], "target": "read"}},
    }
    (path := folder / "own.yaml").write_text(yaml.safe_dump(declaration))
    return path


def asked(answers):
    return pd.DataFrame({"id": range(len(answers)), "question": "Well?", "answer": answers})


def reader(folder, target, truth):
    loaded = affectbench.load(asked(truth), track=declare(folder, target))
    return loaded["own"].track.targets["read"].read_answer


def shown(value, is_clear):
    if isinstance(value, float):
        return f"{value:g}" + "?" * (not is_clear)
    return ";".join(sorted(value)) if isinstance(value, frozenset) else value or "-"


@pytest.mark.parametrize("target", READINGS)
def test_readings(tmp_path, target):
    lines = [line.partition(" =>") for line in READINGS[target].strip().splitlines()]
    expected = {answer.strip().replace(r"\n", "\n"): read.strip() for answer, _, read in lines}
    read = reader(tmp_path, target, [next(iter(expected))])
    found = {answer: shown(*read(answer)) for answer in expected}
    assert {a: found[a] for a in found if found[a] != expected[a]} == {}


def test_the_guides_examples(checkout, tmp_path):
    guide = (checkout / "docs/participant-guide.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (.+) \| `(.+)` \| (.+) \|$", guide.split("| Asked for |")[1])
    assert len(rows) > 10
    for scale, answer, expected in rows:
        target = f"type: class, classes: [{scale}]"
        if " to " in scale:
            target = f"type: number, range: [{scale.replace(' to', ',')}]"
        read = reader(tmp_path, target, [scale.split()[-1]])
        assert shown(*read(answer)) == expected.replace("unclear", "-"), answer


def test_denying_every_true_class_scores_0_with_a_warning(tmp_path):
    track, truth = declare(tmp_path, EMOTIONS), ["anger", "fear", "sadness"]
    result = affectbench.score(asked([f"Not {t}." for t in truth]), asked(truth), track=track)
    assert result.scores["s"] == 0
    assert [w.count for w in result.warnings if "names no class" in w.kind] == [3]


def test_a_box_counts_in_a_file_and_through_write_entry(tmp_path):
    track, truth = declare(tmp_path, EMOTIONS), asked(["anger", "fear", "sadness"])
    entry = asked([rf"<think>hm</think>Anger or fear? \boxed{{{t}}}" for t in truth["answer"]])
    written = affectbench.write_entry(entry, truth, tmp_path / "e.zip", track=track, quiet=True)
    for given in (entry, written):
        assert affectbench.score(given, truth, track=track).scores["s"] == 1


def test_a_choice_of_classes_is_never_right(tmp_path):
    read, rng = reader(tmp_path, EMOTIONS, ["anger"]), random.Random(0)
    openings = ["", "Answer: ", "The answer is ", "No, ", "Not sure: ", "I can't tell if it is "]
    joints = [" or ", ", ", "/", " and ", ". Or ", ", maybe ", "\n", "; ", " vs. ", " (or ", "或"]
    for _ in range(300):
        names = rng.sample(["anger", "fear", "sad"], rng.choice([2, 3]))
        answer = rng.choice(openings) + rng.choice(joints).join(names)
        assert read(answer) == (None, False), answer


@pytest.mark.parametrize("target", [EMOTIONS, "type: number", "type: set"])
def test_any_text_is_read(tmp_path, target):
    read, rng = reader(tmp_path, target, ["anger 1"]), random.Random(1)
    pieces = r"not no anger fear answer is or 1 ,000 e999 . : , / % - { } ' \boxed{ 不 十 点 ٣ ²"
    for _ in range(300):
        words = rng.choices([*pieces.split(), "\n", "9" * 400], k=rng.randrange(12))
        value, _ = read(rng.choice(["", " "]).join(words))
        assert not isinstance(value, float) or np.isfinite(value)


def test_denial_serves_any_list_of_words():
    lexicon = Lexicon({"let down": "sad", "glad": "joy", "高兴": "joy"})
    assert lexicon.affirmed("Let down, not glad. 不高兴, then glad") == ["sad", "joy"]
